"""Connects to MongoDB, and names its collections."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import bson
from pymongo import AsyncMongoClient, WriteConcern
from pymongo.asynchronous.collection import AsyncCollection
from pymongo.asynchronous.cursor import AsyncCursor
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import BulkWriteError, ConfigurationError, InvalidOperation, OperationFailure, PyMongoError
from pymongo.uri_parser import parse_uri

from pipeline.model.documents import encode
from pipeline.model.errors import BadInput
from pipeline.model.limits import MIB
from pipeline.model.state_folder import check_format

Document = dict[str, Any]
Database = AsyncDatabase[Document]
Collection = AsyncCollection[Document]
# MongoDB takes 16 MiB.
LARGEST_DOCUMENT = 15 * MIB
# By default MongoDB acknowledges writes that a crash can still lose.
JOURNALLED = WriteConcern(w=1, j=True)
# This is only for a cluster. A lone server that is asked for a majority begins to flush its journal, and does not wait.
REPLICATED = WriteConcern(w="majority", j=True)
# This does not wait for the disk, and is for what can be worked out again.
UNJOURNALLED = WriteConcern(w=1, j=False)
# The codes with which MongoDB refuses the data itself: as a bad value, a bad name, a duplicate, too deep or too large.
_BAD_DATA = {2, 9, 14, 15, 22, 28, 40, 52, 56, 57, 10334, 11000, 17419, 17420}


def is_outage(error: BaseException) -> bool:
    """Tells whether MongoDB failed for a reason of its own, so that the same request may succeed later."""
    if isinstance(error, BulkWriteError):
        return not any(each["code"] in _BAD_DATA for each in error.details["writeErrors"])
    if isinstance(error, OperationFailure):
        return error.code not in _BAD_DATA
    return isinstance(error, PyMongoError) and not isinstance(error, InvalidOperation)


async def batches(cursor: AsyncCursor[Document]) -> AsyncIterator[list[Document]]:
    """Yields what a query finds, a thousand documents at a time. MongoDB's own batches take over 100 MB once read."""
    cursor.batch_size(1000)
    while batch := await cursor.to_list(1000):
        yield batch


async def create_capped(db: Database, name: str, size: int) -> None:
    """Makes a collection that drops its oldest documents to stay within so many bytes, unless it exists."""
    if name not in await db.list_collection_names():
        await db.create_collection(name, capped=True, size=size)


def reason_in(error: BaseException) -> str:
    """Returns what MongoDB or its client said, without the settings and the raw reply that pymongo appends."""
    details = error.details if isinstance(error, OperationFailure) else None
    return (details or {}).get("errmsg") or str(error).partition(" (configured timeouts")[0]


def stored_size(value: object) -> int:
    """Returns the bytes that a value would take. Raises for one that MongoDB cannot hold, whatever its size."""
    return len(bson.encode({"value": encode(value)}))


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Database]:
    """Connects to the database that the URL names, or else to `gitdome`."""
    try:
        parse_uri(url)  # The client alone would take any word for a host's name.
        client: AsyncMongoClient[Document] = AsyncMongoClient(url, serverSelectionTimeoutMS=5000)
    except (ConfigurationError, ValueError) as error:
        raise BadInput(f"That is not a MongoDB URL: {error} Write it as mongodb://HOST:PORT/DATABASE.") from None
    async with client:
        database = client.get_default_database("gitdome", write_concern=JOURNALLED)
        try:
            contest, server = await database.contest.find_one(), await database.command("hello")
        except PyMongoError as error:
            reason = reason_in(error)
            raise BadInput(f"MongoDB cannot be used: {reason}. Check the URL, and that the server is up.") from None
        if contest:
            check_format(contest.get("format"), f"The database {database.name}")
        is_cluster = "setName" in server or server.get("msg") == "isdbgrid"
        yield database.with_options(write_concern=REPLICATED) if is_cluster else database
