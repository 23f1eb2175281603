"""The model card: what a model is, what it learned from, and what was measured when it was exported."""

from typing import Any

from numbra.model.cnn import OnnxRecognizer


def _prints(recipe: dict[str, Any]) -> str:
    start = "the shipped weights" if recipe.get("finetuned") else "random weights"
    return f"{recipe.get('steps')}, {recipe.get('seed')}, {start}"


def model_card(model: OnnxRecognizer, measured: dict[str, str]) -> str:
    description = model.description
    recipe, calibration = description.recipe, description.calibration
    start = f"the model with SHA-256 {recipe['finetuned_from']}" if recipe.get("finetuned_from") else "random weights"
    facts = {
        "SHA-256": model.sha256,
        "Model format, crop contract": f"{description.format}, {description.crop_contract}",
        "Started from": start,
        "Steps, seed": f"{recipe['steps']}, {recipe['seed']}",
        "Rendered crops, font faces": f"{recipe['crops']}, {recipe['faces']}",
        "Print network: steps, seed, started from": _prints(recipe.get("prints", {})),
        "Real pictures": len(recipe.get("real_pictures", ())),
        "Temperature": f"{description.temperature:.3f}",
        "Least confidence of a called ball": calibration.ball_threshold,
        "Least sureness of a sure Sudoku cell": calibration.sure_cell,
        **measured,
        **{f"Weight of “{name}”": weight for name, weight in calibration.ball_weights.items()},
    }
    rows = "".join(f"| {name} | {value} |\n" for name, value in facts.items())
    return (
        "# numbra model\n\n"
        "Scores 30×46 crops from numbra's front end as 0–9, blank or other, and carries the print network that finds\n"
        "the prints on a ball. It is not a general OCR model.\n"
        "The measurements are in simulation, in fonts that were held out of training.\n"
        "Use `numbra evaluate` on your own pictures before you rely on it.\n\n"
        f"| | |\n|---|---|\n{rows}"
    )
