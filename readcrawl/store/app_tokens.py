"""The tokens of apps. Each hangs on a row of `tokens`, which the user sees and can revoke."""

from sqlalchemy import Connection, delete, insert, select, update

from readcrawl.store.schema import Record, app_tokens, tokens, users

_COLUMN = app_tokens.c


def add(db: Connection, token_id: int, digest: str, kind: str, expires_at: float) -> None:
    values = {"token_id": token_id, "digest": digest, "kind": kind, "expires_at": expires_at}
    db.execute(insert(app_tokens), values)


def holder(db: Connection, digest: str, kinds: tuple[str, ...], now: float) -> Record | None:
    columns = (users.c.id, users.c.name, _COLUMN.token_id, tokens.c.used_at)
    query = select(*columns).select_from(app_tokens.join(tokens).join(users))
    is_valid = (_COLUMN.digest == digest, _COLUMN.kind.in_(kinds), _COLUMN.expires_at > now)
    return db.execute(query.where(*is_valid)).first()


def renew(db: Connection, digest: str, kind: str, expires_at: float) -> None:
    db.execute(
        update(app_tokens).where(_COLUMN.digest == digest).values(kind=kind, expires_at=expires_at)
    )


def keep_newest(db: Connection, token_id: int, kind: str, most: int, now: float) -> None:
    own = (_COLUMN.token_id == token_id, _COLUMN.kind == kind)
    live = select(_COLUMN.digest).where(*own, _COLUMN.expires_at > now)
    kept = live.order_by(_COLUMN.expires_at.desc()).limit(most)
    db.execute(delete(app_tokens).where(*own, _COLUMN.digest.not_in(kept)))


def prolong(db: Connection, token_id: int, expires_at: float) -> None:
    db.execute(update(tokens).where(tokens.c.id == token_id).values(expires_at=expires_at))


def login_named(db: Connection, user_id: int, name: str) -> int | None:
    named = (tokens.c.user_id == user_id, tokens.c.name == name, tokens.c.expires_at.is_not(None))
    return next(iter(db.scalars(select(tokens.c.id).where(*named))), None)
