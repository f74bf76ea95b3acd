"""Cookies that last for one input's redirects, which some sites need, and no longer."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar


class InputCookiesMiddleware:
    """Sets meta["opened_by"] to the input's address while its cookies go to another."""

    def process_request(self, request: Request) -> None:
        request.meta.pop("opened_by", None)
        if (jar := request.meta.get("_cookies")) is not None:
            request.headers.pop("Cookie", None)
            jar.add_cookie_header(request)
            if "Cookie" in request.headers and (link := link_to(request)):
                request.meta["opened_by"] = link

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers and 300 <= response.status < 400:
            request.meta.setdefault("_cookies", CookieJar()).extract_cookies(response, request)
        return response


def link_to(request: Request) -> str | None:
    """Where its redirects began, if that is another address."""
    first: str = request.meta.get("redirect_urls", [request.url])[0]
    return None if first == request.url else first
