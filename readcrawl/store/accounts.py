"""Users and their tokens."""

from sqlalchemy import Connection, delete, insert, or_, select, update

from readcrawl.store.schema import Record, tokens, users


def add_user(db: Connection, name: str, password_hash: str | None, now: float) -> int:
    values = {"name": name, "password_hash": password_hash, "created_at": now}
    return int(db.execute(insert(users).returning(users.c.id), values).scalar_one())


def user_named(db: Connection, name: str) -> Record | None:
    return db.execute(select(users).where(users.c.name == name)).first()


def user_names(db: Connection) -> list[str]:
    return list(db.scalars(select(users.c.name).order_by(users.c.name)))


def set_password(db: Connection, user_id: int, password_hash: str) -> None:
    db.execute(update(users).where(users.c.id == user_id).values(password_hash=password_hash))
    # Those that expire are logins, which the old password opened.
    db.execute(delete(tokens).where(tokens.c.user_id == user_id, tokens.c.expires_at.is_not(None)))


def remove_user(db: Connection, user_id: int) -> None:
    db.execute(delete(users).where(users.c.id == user_id))


def add_token(
    db: Connection, user_id: int, digest: str, name: str, now: float, expires_at: float | None
) -> int:
    db.execute(delete(tokens).where(tokens.c.user_id == user_id, tokens.c.expires_at < now))
    values = {
        "user_id": user_id,
        "digest": digest,
        "name": name,
        "created_at": now,
        "expires_at": expires_at,
    }
    return int(db.execute(insert(tokens).returning(tokens.c.id), values).scalar_one())


def token_holder(db: Connection, digest: str, now: float) -> Record | None:
    is_valid = or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > now)
    token = (tokens.c.id.label("token_id"), tokens.c.used_at)
    query = select(users.c.id, users.c.name, *token).join(tokens)
    return db.execute(query.where(tokens.c.digest == digest, is_valid)).first()


def note_use(db: Connection, token_id: int, now: float) -> None:
    db.execute(update(tokens).where(tokens.c.id == token_id).values(used_at=now))


def tokens_of(db: Connection, user_id: int) -> list[Record]:
    query = select(tokens.c.id, tokens.c.name, tokens.c.created_at, tokens.c.used_at)
    return list(db.execute(query.where(tokens.c.user_id == user_id).order_by(tokens.c.id)))


def revoke_token(db: Connection, user_id: int, token_id: int) -> bool:
    query = delete(tokens).where(tokens.c.user_id == user_id, tokens.c.id == token_id)
    return db.execute(query).rowcount > 0
