"""The model card: what a model is, what it learned from, and what was measured when it was exported."""

from typing import Any

from numbra.model.cnn import OnnxRecognizer

INTRODUCTION = """# numbra model

Holds the six networks with which numbra reads balls and Sudokus. Its CNN scores 30×46 crops from numbra's front end
as 0–9, blank or other. It is not a general OCR model.
Except where they name your own pictures, the measurements are in simulation, in fonts that were held out.
Use `numbra evaluate` on your own pictures before you rely on it.
"""


def model_card(model: OnnxRecognizer, measured: dict[str, str]) -> str:
    description, calibration = model.description, model.calibration
    facts = {
        "SHA-256": model.sha256,
        "Model format, crop contract": f"{description.format}, {description.crop_contract}",
        **{f"Training of `{name}`": _training(recipe) for name, recipe in description.recipes.items()},
        "Real pictures": len(description.recipe.get("real_pictures", ())),
        "Temperature": f"{description.temperature:.3f}",
        "Least confidence of a called ball": calibration.ball_threshold,
        "Least sureness of a sure Sudoku cell": calibration.sure_cell,
        **measured,
        **{f"Weight of “{name}”": weight for name, weight in calibration.ball_weights.items()},
        **{f"Weight of a page's “{name}”": weight for name, weight in calibration.page_weights.items()},
    }
    rows = "".join(f"| {name} | {value} |\n" for name, value in facts.items())
    return f"{INTRODUCTION}\n| | |\n|---|---|\n{rows}"


def _training(recipe: dict[str, Any]) -> str:
    """Older recipes lack some of the keys."""
    phrases = {"steps": "{} steps", "batch_size": "batches of {}", "seed": "seed {}", "faces": "{} font faces"}
    facts = [phrase.format(recipe[key]) for key, phrase in phrases.items() if key in recipe]
    if recipe.get("finetuned_from"):
        facts.append(f"from the weights with SHA-256 {recipe['finetuned_from']}")
    else:
        facts.append("from earlier weights" if recipe.get("finetuned") else "from random weights")
    return ", ".join(facts)
