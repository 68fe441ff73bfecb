"""Shards, named like `1-of-4`: each takes every fourth item."""


def shard_names(count: int) -> list[str]:
    return [f"{k + 1}-of-{count}" for k in range(count)]


def shard_of[Item](items: list[Item], shard: str) -> list[Item]:
    number, count = map(int, shard.split("-of-"))
    return items[number - 1 :: count]
