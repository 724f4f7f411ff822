"""The frame around the pages: navigation, headings and the sidebar."""

import streamlit as st

from mosvm_core.errors import MosvmError
from mosvm_core.storage import APP_ROOT
from mosvm_core.ui.server import forbid_address_lookups, receive_uploads_in_memory
from mosvm_core.ui.widgets import notices

PAGES = {
    "Data": ("1_Data.py", "database", "What was read, who was left out, and how is it split?"),
    "Front": ("2_Front.py", "scatter_plot", "What are the trade-offs, and how good is this point?"),
    "Compare": ("3_Compare.py", "leaderboard", "How does my choice stand against the other methods?"),
    "Validate": ("4_Validate.py", "fact_check", "Would the whole procedure hold on new people?"),
    "Decide": ("5_Decide.py", "balance", "Which classifier meets my needs, and how do I take it away?"),
    "Learn": ("6_Learn.py", "school", "How does this work, and how do people fool themselves?"),
}
_FRAMED = "framed"
# Streamlit's theme has no setting for the side margins, and its captions are too pale for a projector.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-inline: min(3vw, 3rem); max-width: 110rem; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
</style>"""


def run() -> None:
    """Draw the frame and the page that was asked for."""
    forbid_address_lookups()
    receive_uploads_in_memory()
    st.set_page_config(
        layout="wide", page_icon=str(APP_ROOT / "data" / "icon.svg"), initial_sidebar_state=232
    )
    pages = {
        title: st.Page(APP_ROOT / "pages" / file, title=title, icon=f":material/{icon}:")
        for title, (file, icon, _) in PAGES.items()
    }
    # The default page has no path of its own, so it is a redirect and /Front stays a link.
    home = st.Page(lambda: _go_to(pages["Front"]), title="mosvm", default=True, visibility="hidden")
    page = st.navigation([home, *pages.values()])
    st.logo(APP_ROOT / "data" / "logo.svg", size="large", icon_image=APP_ROOT / "data" / "icon.svg")
    st.html(_STYLE)
    st.session_state[_FRAMED] = True
    try:
        page.run()
    except MosvmError as error:
        notices.error(error)


def open_page(title: str) -> None:
    """Begin a page. A cold `streamlit run` runs a linked page without app.py: this mends that."""
    if not st.session_state.get(_FRAMED):
        run()
        st.stop()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(PAGES[title][2])


def link(title: str, label: str) -> None:
    file, icon, _ = PAGES[title]
    st.page_link(f"pages/{file}", label=label, icon=f":material/{icon}:")


def _go_to(page: st.Page) -> None:
    st.switch_page(page, query_params=st.query_params.to_dict())
