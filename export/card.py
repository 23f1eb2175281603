"""The model card: what a model is, what it learned from, and what was measured when it was exported."""

from numbra.model.cnn import OnnxRecognizer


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
        "Real pictures": len(recipe.get("real_pictures", ())),
        "Temperature": f"{description.temperature:.3f}",
        "Least confidence of a called ball": calibration.ball_threshold,
        "Least sureness of a sure Sudoku cell": calibration.sure_cell,
        **measured,
    }
    rows = "".join(f"| {name} | {value} |\n" for name, value in facts.items())
    return (
        "# numbra digit model\n\n"
        "Scores 30×46 crops from numbra's front end as 0–9, blank or other. It is not a general OCR model.\n"
        "The measurements are in simulation, on the held-out pictures that the thresholds were fitted to.\n"
        "Use `numbra evaluate` on your own pictures before you rely on it.\n\n"
        f"| | |\n|---|---|\n{rows}"
    )
