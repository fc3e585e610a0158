"""The pages: one blueprint for each group, and what their templates share."""

from flask import Flask
from werkzeug.routing import IntegerConverter

from search.demo import SUGGESTED
from search.exclusions import Rules
from search.query import MAX_TEXT
from search.settings import SETTINGS
from search.web.context import backtrail
from search.web.languages import language
from search.web.pages import corpora, dates, day, forgetting, styles, wording
from search.web.pages.entity import described, entities, media
from search.web.pages.kinds import conversations, inputs, note_forms, notes, speech
from search.web.pages.results import crops, exports, search, search_box
from search.web.pages.settings import config, descriptions, meaning, recorder, sources, uploads


class _Id(IntegerConverter):
    regex = "[0-9]{1,18}"  # what SQLite's integers hold


def init_app(app: Flask) -> None:
    app.url_map.converters["int"] = _Id
    for pages in (
        search,
        search_box,
        crops,
        exports,
        forgetting,
        entities,
        conversations,
        corpora,
        notes,
        note_forms,
        speech,
        day,
        media,
        sources,
        uploads,
        config,
        descriptions,
        meaning,
        recorder,
        styles,
    ):
        app.register_blueprint(pages.blueprint)
    for function in (
        dates.day_name,
        dates.local_day,
        dates.local_time,
        dates.duration,
        described.described,
        inputs.event_name,
        wording.numeral,
        wording.name,
        wording.reason,
        wording.short_path,
        wording.tint,
        wording.with_marks,
        wording.worded,
    ):
        app.add_template_filter(function)
    app.jinja_env.globals.update(
        DEMO_SEARCHES=SUGGESTED,
        MAX_TEXT=MAX_TEXT,
        SETTINGS=SETTINGS,
        has_exclusions=lambda: bool(Rules.of(backtrail.settings)),
        is_demo=lambda: backtrail.is_demo,
        page_language=lambda: language().replace("_", "-"),
    )
