"""The flashboard must run on Chromium 69 and Safari 12, and neither is at hand.

So its files may use only what is listed here. Before you add a word, look it up in MDN's compatibility tables.
"""

import re
from importlib.resources import files

import pytest

WEB = files("numbra.device.web")

SCRIPT_WORDS = """
    Array Boolean Date Map Math Object Option Set SpeechSynthesisUtterance URLSearchParams XMLHttpRequest
    document localStorage location navigator setInterval setTimeout speechSynthesis undefined window
    const else false for function if let new null of return true
"""
SCRIPT_MEMBERS = """
    append assign cancel className createElement floor get getElementById gridColumn has hidden includes join length
    map now onclick onkeydown onload onloadend onstart open push removeAttribute response responseType reverse search
    send setAttribute slice speak speechSynthesis src status style target textContent timeout trim
    concat filter find from getVoices gridTemplateColumns lang language name onchange onvoiceschanged sort startsWith
    value voice
"""
STATE_MEMBERS = """
    balls card cells checking claims columns draws en game live missing numbers previous prize rows sequences shown
    simulated stage stages state verdict way ways win
"""
NEW_SYNTAX = r"\?\.(?!\d)|\?\?|\|\|=|&&=|#|\b\d+_\d|\b\d+n\b|\(\?<"

STYLE_PROPERTIES = """
    align-items align-self background border border-radius box-sizing color display filter flex flex-direction font
    font-size font-variant-numeric font-weight grid-area grid-auto-flow grid-auto-rows grid-gap grid-template
    grid-template-columns height justify-content left line-height list-style margin margin-top min-height min-width
    box-shadow margin-left margin-right opacity overflow padding position text-align top width word-break z-index
"""
STYLE_VALUES = """
    auto baseline border-box center column fixed flex grid important none row solid space-evenly system-ui tabular-nums
    break-word hidden inherit inset sans-serif calc( grayscale( repeat( var( em fr px vh vmin vw
"""
STYLE_SELECTORS = ":not :root @media and landscape min-aspect-ratio orientation portrait"


def unknown_in_script(script):
    code = re.sub(r'"[^"\n]*"|//.*', "", script)
    code = re.sub(r"`[^`]*`", lambda template: " ".join(re.findall(r"\$\{(.*?)\}", template[0])), code)
    code = code.replace("...", " ")
    declared = re.findall(r"\b(?:const|let|function) (\w+)", code)
    lists = re.findall(r"function \w+\((.*?)\)|\(([\w, ]*)\) =>|const \[(.*?)\]", code)
    declared += re.findall(r"\w+", str(lists))
    names = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*\b(?!:)", code)) - {*declared, *SCRIPT_WORDS.split()}
    members = set(re.findall(r"\.([A-Za-z_]\w*)", code)) - {*SCRIPT_MEMBERS.split(), *STATE_MEMBERS.split()}
    return names | members | set(re.findall(NEW_SYNTAX, code))


def unknown_in_style(style):
    style = re.sub(r'(?s)/\*.*?\*/|"[^"]*"|#[0-9a-f]{3,6}\b|--[\w-]+', "", style)
    unknown = set()
    for selector in re.findall(r"([^{};]*)\{", style):
        pattern = r"@?[a-z][a-z-]+|[<>]" if "@" in selector else r":[a-z-]+|&"
        unknown |= set(re.findall(pattern, selector)) - set(STYLE_SELECTORS.split())
    for block in re.findall(r"\{([^{}]*)\}", style):
        if "grid-gap" in block and "display: grid" not in block:
            unknown.add("flex gap")
        for name, value in re.findall(r"([\w-]*):([^;]*)", block):
            if name and name not in STYLE_PROPERTIES.split():
                unknown.add(name)
            if name != "grid-area":
                unknown |= set(re.findall(r"[a-z][a-z-]*\(?", value)) - set(STYLE_VALUES.split())
    return unknown


def linked(pattern):
    page = (WEB / "board.html").read_text("utf-8")
    return "\n".join((WEB / name).read_text("utf-8") for name in re.findall(pattern, page))


def test_the_flashboard_uses_only_what_old_televisions_know():
    script = linked(r'src="/(.*?\.js)"')
    style = linked(r'href="/(.*?\.css)"')
    assert "function refresh" in script
    assert "#numbers" in style
    assert unknown_in_script(script) == set()
    assert unknown_in_style(style) == set()


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("window?.length", "?."),
        ("`${null ?? 1}`", "??"),
        ("let a; a ||= 1", "||="),
        ("[1].at(-1)", "at"),
        ("document.replaceChildren()", "replaceChildren"),
        ("AbortSignal.timeout(1)", "AbortSignal"),
        ("structuredClone(1)", "structuredClone"),
        ("const a = 1_000", "1_0"),
    ],
)
def test_newer_script_is_noticed(script, found):
    assert unknown_in_script(script) == {found}


@pytest.mark.parametrize(
    ("style", "found"),
    [
        ("main:has(p) { top: 0; }", ":has"),
        ("p { width: min(1vw, 1vh); }", "min("),
        ("@media (orientation: portrait) { p { height: 100dvh; } }", "dvh"),
        (":root { --unit: 1cqw; }", "cqw"),
        ("p { display: flex; gap: 1px; }", "gap"),
        ("p { display: flex; grid-gap: 1px; }", "flex gap"),
        ("p { inset: 0; }", "inset"),
        ("p { aspect-ratio: 1; }", "aspect-ratio"),
    ],
)
def test_newer_style_is_noticed(style, found):
    assert unknown_in_style(style) == {found}
