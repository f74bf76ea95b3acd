"""Cookies that last for one input's redirects, which some sites need, and no longer."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar


class InputCookiesMiddleware:
    def process_request(self, request: Request) -> None:
        if (jar := request.meta.get("_cookies")) is not None:
            request.headers.pop("Cookie", None)
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers and 300 <= response.status < 400:
            request.meta.setdefault("_cookies", CookieJar()).extract_cookies(response, request)
        return response
