"""Tables are put into real databases, in a way that shares no code with Demur's reader."""

from contextlib import contextmanager

from sqlalchemy import NullPool, create_engine


def url_of(location):
    return location if "://" in location else f"sqlite:///{location}"


@contextmanager
def connected(url):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.begin() as connection:
        yield connection.execution_options(no_parameters=True)


def execute(url, *statements):
    """Give the rows of the last statement, if it has any."""
    with connected(url) as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def store(url, name, frame):
    with connected(url) as connection:
        frame.to_sql(name, connection, index=False, if_exists="replace")
