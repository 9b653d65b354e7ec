"""The explorer's look: quiet neutrals and one blue, in a light and a dark variant."""

from typing import Any

BLUE = "#2F7FC8"
ORANGE = "#E08A1E"
GREEN = "#169E78"
RED = "#D5552B"
PURPLE = "#C270A6"
SKY = "#62B8E6"
OLIVE = "#A8A02A"
GREY = "#8A919C"
FAINT = "rgba(138, 145, 156, 0.45)"
"""For lines that give context, such as the previous run."""
SHADE = "rgba(138, 145, 156, 0.14)"
"""For shaded regions."""
PALE_BLUE = "rgba(47, 127, 200, 0.2)"
"""For the band around a blue line."""

PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, OLIVE, GREY)
"""The hues of Okabe and Ito's colour-blind-safe set, at a lightness that suits both variants."""

_LIGHT_AND_DARK = {
    "primaryColor": ("#1F66AD", "#3D8BD6"),
    "linkColor": ("#1F66AD", "#7DB7EE"),
    "backgroundColor": ("#FFFFFF", "#14181E"),
    "secondaryBackgroundColor": ("#F2F4F7", "#212730"),
    "textColor": ("#1C2430", "#E4E8EE"),
    "grayTextColor": ("#5D6673", "#A3ABB8"),
    "borderColor": ("#DADFE6", "#333B47"),
    "sidebar.backgroundColor": ("#F5F7FA", "#1A1F27"),
    "sidebar.secondaryBackgroundColor": ("#FFFFFF", "#14181E"),
}

OPTIONS: dict[str, Any] = {
    "theme.base": "light",
    "theme.font": "sans-serif",
    "theme.baseFontSize": 15,
    "theme.baseRadius": "0.4rem",
    "theme.headingFontSizes": ["1.6rem", "1.35rem", "1.15rem", "1rem", "1rem", "1rem"],
    "theme.headingFontWeights": [600] * 6,
    "theme.metricValueFontSize": "1.5rem",
    "theme.metricValueFontWeight": 600,
    "theme.paddingTop": "0.5rem",
    "theme.paddingBottom": "2rem",
    "theme.showWidgetBorder": True,
    "theme.showSidebarBorder": True,
    **{f"theme.light.{name}": light for name, (light, _) in _LIGHT_AND_DARK.items()},
    **{f"theme.dark.{name}": dark for name, (_, dark) in _LIGHT_AND_DARK.items()},
}
"""The theme as Streamlit's configuration."""
