import pytest

from partita.views.plots import draw_plot

NAMES_BY_SCRIPT = {
    "simplified": "收入 年龄",
    "traditional": "歲數 價格",
    "kana": "ねだん とくい",
    "hangul": "소득 나이",
    "devanagari": "आय जल",
    "khmer": "កខ គង",
    "tamil": "கச டத",
    "telugu": "కగ చజ",
    "thai": "กข คง",
}


@pytest.mark.parametrize("script", NAMES_BY_SCRIPT)
def test_png_draws_the_glyphs_of_each_script(make_context, caplog, script):
    """Without glyphs, any two names of one length in one script give the same boxes."""
    first, second = (
        draw_plot(make_context({name: [0.1, 0.3, 9.1, 9.3]}, "kmeans", k=2), "density", "png")
        for name in NAMES_BY_SCRIPT[script].split()
    )
    assert first != second
    assert caplog.records == []
