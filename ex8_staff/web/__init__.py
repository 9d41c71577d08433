"""The pages of staff and students. They call the same functions as the commands."""

from starlette.routing import Route

from ex8_staff.web import access, classroom, downloads, intake, lms, marking, review, settings, students
from ex8_staff.web.site import Site
from ex8_staff.web.visit import endpoint

MODULES = (access, classroom, downloads, intake, lms, marking, review, settings, students)


def routes(site: Site) -> list[Route]:
    """All lie side by side, so that relative links work under any path behind a proxy."""
    return [
        Route(f"/{page.path}", endpoint(site, page), methods=[page.method], include_in_schema=False)
        for module in MODULES
        for page in module.pages.all
    ]
