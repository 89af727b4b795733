"""Knowledge reads the collapsed panels of an HTML page that a visible control opens."""

import pytest

from support.documents import read_passages

STYLESHEET = "<style>.collapse:not(.show), .panel, .modal { display: none }</style>"
PAIRS = [("Delivery", "On Fridays."), ("Can I park?", "Yes.")]


def read_sections(directory, html):
    return [(title, text) for _, title, text in read_passages(directory, {"a.html": STYLESHEET + html})]


@pytest.mark.parametrize(
    "template",
    [
        "<h3><button aria-controls=p{index}>{title}</button></h3><div id=p{index} hidden>{text}</div>",
        "<div aria-controls=p{index}>{title} <i>+</i></div><p id=p{index} aria-hidden=true>{text}</p>",
        "<button id=c{index}>{title}</button><div aria-labelledby=c{index} style='display:none'>{text}</div>",
        "<div id=c{index}><button>{title}</button></div><div aria-labelledby=c{index} class=panel>{text}</div>",
        "<h2><button data-bs-toggle=collapse data-bs-target='#p{index}'>{title}</button></h2>"
        "<div id=p{index} class=collapse><div>{text}</div></div>",
        "<a data-toggle=collapse data-target=.p{index}>{title}</a><div class='collapse p{index}'>{text}</div>",
        "<a data-toggle=collapse href='#{index}'><h4>{title}</h4></a><div id={index} class=collapse>{text}</div>",
        "<a data-toggle=collapse href='#p{index}'>{title}</a><div id=p{index} class='collapse show'>{text}</div>",
        "<h3><button aria-expanded=false>{title}<span aria-hidden=true>add</span></button></h3> <p hidden>{text}</p>",
        "<div aria-controls=p{index}><h3>{title}</h3><p id=p{index} hidden>{text}</p></div>",
        "<h3>{title} <button aria-controls=p{index}><svg></svg></button></h3><p id=p{index} hidden>{text}</p>",
    ],
)
def test_a_panel_is_read_under_the_text_of_its_control(tmp_path, template):
    html = "".join(template.format(index=index, title=title, text=text) for index, (title, text) in enumerate(PAIRS))

    assert read_sections(tmp_path, html) == PAIRS


def test_a_button_that_is_a_question_opens_the_next_element(tmp_path):
    assert read_sections(tmp_path, "<button>Can I park?</button><div class=panel>Yes.</div>") == PAIRS[1:]


def test_each_tab_is_the_heading_of_its_own_panel_only(tmp_path):
    html = """<h1>Help</h1><button aria-controls='a b'>Expand all</button>
        <nav><a role=tab aria-controls=a>Delivery</a><a role=tab aria-controls=b>Parking</a></nav>
        <div id=a>On Fridays.</div><div id=b hidden>It is free.</div><p>Call us."""

    assert read_sections(tmp_path, html) == [
        ("Help > Delivery", "On Fridays."),
        ("Help > Parking", "It is free."),
        ("Help", "Call us."),
    ]


def test_a_panel_inside_a_panel_is_read_without_its_hidden_elements(tmp_path):
    html = """<h2><button aria-controls=a>Visits</button></h2><div id=a hidden>
        <h3><button aria-controls=b>Parking</button></h3><div id=b hidden>It is free.<p hidden>Secret</div></div>"""

    assert read_sections(tmp_path, html) == [("Visits > Parking", "It is free.")]


@pytest.mark.parametrize(
    "html",
    [
        "<div hidden><button aria-controls=a>Open</button></div><p id=a hidden>Secret</p>",
        "<dialog><button aria-controls=a>Open</button></dialog><p id=a hidden>Secret</p>",
        "<div id=a hidden><button aria-controls=a>Close</button>Secret</div>",
        "<button data-bs-toggle=modal data-bs-target='#a'>Open</button><div id=a class=modal>Secret</div>",
        "<button aria-haspopup=true aria-controls=a>Open</button><div id=a hidden>Secret</div>",
        "<button aria-controls=a>Open</button><div id=a role=dialog hidden>Secret</div>",
        "<button aria-controls=a>Menu</button><nav id=a hidden>Secret</nav>",
        "<p aria-labelledby=text hidden>Secret</p>",
        "<button aria-controls=a>Menu</button><div id=a hidden><a href=/secret>Secret</a></div>",
        "<button>Send</button><p hidden>Secret</p>",
        "<button data-bs-target='#[' aria-controls=missing>Open</button><p hidden>Secret</p>",
    ],
)
def test_other_hidden_content_is_skipped(tmp_path, html):
    assert read_sections(tmp_path, f"<p id=text>Visible.</p>{html}") == [("", "Visible.")]
