"""Connects to MongoDB, and names its collections."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pymongo import AsyncMongoClient, WriteConcern
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import ConfigurationError, PyMongoError
from pymongo.uri_parser import parse_uri

from pipeline.model.errors import BadInput
from pipeline.model.state import check_format

Document = dict[str, Any]
Database = AsyncDatabase[Document]
# By default MongoDB acknowledges writes that a crash can still lose.
JOURNALLED = WriteConcern(w="majority", j=True)
# For what can be worked out again.
HASTY = WriteConcern(w=1, j=False)


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Database]:
    """To the database that the URL names, or else to `gitdome`."""
    try:
        parse_uri(url)  # The client alone would take any word for a host's name.
        client: AsyncMongoClient[Document] = AsyncMongoClient(url, serverSelectionTimeoutMS=5000)
    except (ConfigurationError, ValueError) as error:
        raise BadInput(f"That is not a MongoDB URL: {error} Write it as mongodb://HOST:PORT/DATABASE.") from None
    async with client:
        database = client.get_default_database("gitdome", write_concern=JOURNALLED)
        try:
            contest = await database.contest.find_one()
        except PyMongoError as error:
            reason = str(error).partition(" (configured timeouts")[0]
            raise BadInput(f"MongoDB cannot be used: {reason}. Check the URL, and that the server is up.") from None
        if contest:
            check_format(contest.get("format"), f"The database {database.name}")
        yield database
