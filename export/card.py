"""The model card: what a model is, what it learned from, and what was measured when it was exported."""

from typing import Any

from numbra.model.cnn import OnnxRecognizer


def _parts(recipe: dict[str, Any]) -> str:
    start = "earlier weights" if recipe.get("finetuned") else "random weights"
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
        "Print network: steps, seed, started from": _parts(recipe.get("prints", {})),
        "Cell network: steps, seed, started from": _parts(recipe.get("cells", {})),
        "Real pictures": len(recipe.get("real_pictures", ())),
        "Temperature": f"{description.temperature:.3f}",
        "Least confidence of a called ball": calibration.ball_threshold,
        "Least sureness of a sure Sudoku cell": calibration.sure_cell,
        **measured,
        **{f"Weight of “{name}”": weight for name, weight in calibration.ball_weights.items()},
        **{f"Weight of a page's “{name}”": weight for name, weight in calibration.page_weights.items()},
    }
    rows = "".join(f"| {name} | {value} |\n" for name, value in facts.items())
    return (
        "# numbra model\n\n"
        "Scores 30×46 crops from numbra's front end as 0–9, blank or other, and carries the networks that find the\n"
        "prints on a ball and judge the cells of a Sudoku. It is not a general OCR model.\n"
        "Except where they name your own pictures, the measurements are in simulation, in fonts that were held out.\n"
        "Use `numbra evaluate` on your own pictures before you rely on it.\n\n"
        f"| | |\n|---|---|\n{rows}"
    )
