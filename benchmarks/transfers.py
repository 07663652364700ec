"""Write an invented bank's accounts.csv and transfers.csv, in which 5% of accounts are fraudulent.

python benchmarks/transfers.py bank                   # 5,000 accounts, and every kind of fraud
python benchmarks/transfers.py bank --fraud rings --accounts 20000 --seed 1

Fraudulent accounts shop and earn as the others do, and each kind of fraud has an honest look-alike.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Accounts = NDArray[np.int64]
FRAUD_SHARE = 0.05
LOOK_ALIKE_SHARE = 0.035
DAYS = 90
HOUR = 1 / 24
TOWN_SIZE = 200
TYPES = "instant", "wire", "card", "standing_order"
BY_HAND = 0.7, 0.25, 0.03, 0.02
"""The share of each type among the payments that people send themselves, honest or not."""


class Bank:
    """Accounts, and a ledger that grows."""

    def __init__(self, size: int, seed: int) -> None:
        # NumPy keeps the stream of RandomState the same in all versions.
        self.random = random = np.random.RandomState(seed)
        self.size = size
        self.is_business = random.rand(size) < 0.1
        self.people = np.flatnonzero(~self.is_business)
        self.businesses = np.flatnonzero(self.is_business)
        self.town = random.randint(max(1, size // TOWN_SIZE), size=size)
        self.age = random.gamma(2, 900, size)
        self.wealth = random.lognormal(0, 0.7, size)
        self.activity = random.lognormal(0, 0.8, size)
        self.popularity = 1 + random.pareto(1.3, size)
        self.is_verified = random.rand(size) < 0.6 + 0.3 * (self.age > 700)
        self.is_fraud = np.zeros(size, bool)
        self.ledger: list[tuple[NDArray[np.float64], ...]] = []

    def pay(
        self,
        source: ArrayLike,
        target: ArrayLike,
        amount: ArrayLike,
        day: ArrayLike,
        types: tuple[float, ...] = BY_HAND,
    ) -> None:
        columns = np.broadcast_arrays(*map(np.atleast_1d, (source, target, amount, day)))
        kinds = self.random.choice(len(TYPES), len(columns[0]), p=types)
        self.ledger.append((*columns, kinds))

    def amounts(self, median: ArrayLike, count: int, spread: float = 0.8) -> NDArray[np.float64]:
        return median * self.random.lognormal(0, spread, count)

    def days(self, count: int) -> NDArray[np.float64]:
        return self.random.uniform(0, DAYS, count)

    def anyone(self, count: int) -> Accounts:
        return self.people[self.random.randint(len(self.people), size=count)]

    def shops(self, count: int) -> Accounts:
        weights = self.popularity[self.businesses]
        return self.random.choice(self.businesses, count, p=weights / weights.sum())

    def neighbours(self, accounts: Accounts) -> Accounts:
        """For each account a person, who mostly lives in the same town."""
        people = self.people[self.town[self.people].argsort(kind="stable")]
        first, end = (
            np.searchsorted(self.town[people], self.town[accounts], side)
            for side in ("left", "right")
        )
        near = people[(first + (end - first) * self.random.rand(len(accounts))).astype(int)]
        return np.where(self.random.rand(len(accounts)) < 0.8, near, self.anyone(len(accounts)))

    def groups(self, share: float, smallest: int, largest: int, fraud: bool) -> Iterator[Accounts]:
        """Divide a share of the accounts. Fraud leans to those that are new or unverified."""
        free = np.flatnonzero(~self.is_fraud)
        risk = (
            (1 + 2.5 * (self.age < 700)) * (2 - self.is_verified) if fraud else np.ones(self.size)
        )
        count = max(smallest, round(share * self.size))
        members = self.random.choice(free, count, replace=False, p=risk[free] / risk[free].sum())
        self.is_fraud[members] = fraud
        while len(members):
            size = self.random.randint(smallest, largest + 1)
            size = len(members) if len(members) < size + smallest else size
            yield members[:size]
            members = members[size:]


def everyday(bank: Bank) -> None:
    """Shopping, wages, payments among friends, trade, and now and then a large purchase."""
    random, people = bank.random, bank.people

    def regular(
        payers: Accounts, payees: Accounts, median: float, types: tuple[float, ...]
    ) -> None:
        pairs = np.repeat(np.arange(len(payers)), random.geometric(0.55, len(payers)))
        amounts = bank.amounts(median * bank.wealth[payers[pairs]], len(pairs), spread=1.1)
        bank.pay(payers[pairs], payees[pairs], amounts, bank.days(len(pairs)), types)

    def some(accounts: Accounts, each: float) -> Accounts:
        return np.repeat(accounts, random.poisson(each * bank.activity[accounts]))

    shoppers, friends, traders = some(people, 1.2), some(people, 0.9), some(bank.businesses, 1.5)
    regular(shoppers, bank.shops(len(shoppers)), 35, (0.08, 0.02, 0.85, 0.05))
    regular(friends, others := bank.neighbours(friends), 50, BY_HAND)
    returned = random.rand(len(friends)) < 0.3
    regular(others[returned], friends[returned], 50, BY_HAND)
    regular(traders, bank.shops(len(traders)), 900, (0.15, 0.7, 0.05, 0.1))

    staff = people[random.rand(len(people)) < 0.45]
    employers, wages = bank.shops(len(staff)), 1800 * bank.wealth[staff]
    for payday in range(27, DAYS, 30):
        days = payday + random.rand(len(staff))
        bank.pay(employers, staff, bank.amounts(wages, len(staff), 0.05), days, (0, 0.5, 0, 0.5))
    buyers = some(people, 0.12)
    prices = bank.amounts(1500, len(buyers), spread=1.2)
    bank.pay(buyers, bank.anyone(len(buyers)), prices, bank.days(len(buyers)))


def mules(bank: Bank, share: float, fraud: bool) -> None:
    """Victims pay a mule, who soon passes it to the gang's leaders, who spread it out.

    The look-alike is someone who collects for a present or a trip, and then pays for it.
    """
    random = bank.random
    for gang in bank.groups(share, 5, 14, fraud):
        leaders, runners = np.split(gang, [1 + len(gang) // 6])
        for runner in runners:
            count, start = 1 + random.poisson(3.5), random.uniform(0, DAYS - 12)
            payers = bank.anyone(count) if fraud else bank.neighbours(np.full(count, runner))
            amounts = bank.amounts(bank.amounts(450 if fraud else 150, 1), count, 0.6)
            days = start + random.uniform(0, 7, count)
            bank.pay(payers, runner, amounts, days)
            if not fraud:
                bank.pay(runner, bank.shops(1), amounts.sum(), days.max() + random.exponential(2))
                continue
            passed = amounts * random.uniform(0.8, 0.97, count)
            days = days + random.exponential(12 * HOUR, count)
            to_leader = random.rand(count) < 0.5
            payees = np.where(to_leader, random.choice(leaders, count), bank.shops(count))
            bank.pay(runner, payees, passed, days)
            for leader, amount, day in np.stack([payees, passed, days], 1)[to_leader]:
                parts = random.dirichlet(np.ones(1 + random.poisson(1)))
                bank.pay(leader, bank.shops(len(parts)), amount * parts, day + random.rand())


def rings(bank: Bank, share: float, fraud: bool) -> None:
    """A sum goes round a few accounts, again and again, and shrinks a little at each.

    The look-alike is a savings circle, whose members all pay one of them each month.
    """
    random = bank.random
    for ring in bank.groups(share, 3, 9, fraud):
        size, usual = len(ring), bank.amounts(1500 if fraud else 250, 1, spread=0.9)
        if not fraud:
            for month, winner in enumerate(ring[:3]):
                bank.pay(ring, winner, usual, 30 * month + random.uniform(0, 4, size))
            continue
        for start in random.uniform(0, DAYS - 10, 1 + random.poisson(2.5)):
            order = np.roll(ring, random.randint(size))
            amounts = bank.amounts(usual, 1, 0.4) * random.uniform(0.95, 1, size).cumprod()
            days = start + random.exponential(18 * HOUR, size).cumsum()
            seen = random.rand(size) < 0.85  # The other steps go through another bank.
            bank.pay(order[seen], np.roll(order, -1)[seen], amounts[seen], days[seen])


def collectors(bank: Bank, share: float, fraud: bool) -> None:
    """Many accounts pay similar sums, each under a reporting limit, into one or two others.

    The look-alike is a landlord's tenants, or a club's members.
    """
    random = bank.random
    for scheme in bank.groups(share, 8, 30, fraud):
        heads, payers = np.split(scheme, [1 + len(scheme) // 20])
        usual = bank.amounts(650 if fraud else 300, 1, spread=0.4 if fraud else 1)
        if fraud:
            payers = np.repeat(payers, 1 + random.poisson(4, len(payers)))
            amounts = np.minimum(
                bank.amounts(usual, len(payers), 0.4), random.uniform(850, 999, len(payers))
            )
            days, types = bank.days(len(payers)), BY_HAND
        else:
            amounts = np.repeat(bank.amounts(usual, len(payers), 0.3), 3)
            days = np.tile([0, 30, 60], len(payers)) + random.uniform(0, 8, len(amounts))
            payers, types = np.repeat(payers, 3), (0.4, 0.2, 0, 0.4)
        bank.pay(payers, random.choice(heads, len(payers)), amounts, days, types)
        for head in heads:
            parts = 0.8 * amounts.sum() / len(heads) * random.dirichlet(np.ones(4))
            bank.pay(head, bank.shops(4), parts, bank.days(4))


def takeovers(bank: Bank, share: float, fraud: bool) -> None:
    """A stolen account makes a tiny payment, and is then emptied within hours to new payees.

    The look-alike is someone who moves house, or pays a month's bills in one evening.
    """
    random = bank.random
    for crew in bank.groups(share, 6, 16, fraud):
        drops, stolen = np.split(crew, [1 + len(crew) // 10])
        for account in stolen:
            count, start = 2 + random.poisson(4 if fraud else 3), random.uniform(1, DAYS - 1)
            payees = np.where(random.rand(count) < 0.6, bank.shops(count), bank.anyone(count))
            amounts = bank.amounts((600 if fraud else 200) * bank.wealth[account], count)
            if fraud:
                payees = np.where(random.rand(count) < 0.2, random.choice(drops, count), payees)
                amounts[0] = random.uniform(0.5, 3) if random.rand() < 0.4 else amounts[0]
            days = start + random.exponential((0.3 if fraud else 2) * HOUR, count).cumsum()
            bank.pay(account, payees, amounts, days)


KINDS: dict[str, Callable[[Bank, float, bool], None]] = {
    kind.__name__: kind for kind in (mules, rings, collectors, takeovers)
}


def generate(accounts: int, fraud: str = "mixed", seed: int = 0) -> tuple[pd.DataFrame, ...]:
    """The table of accounts and the table of transfers. `fraud` is one of `KINDS`, or mixed."""
    bank = Bank(accounts, seed)
    everyday(bank)
    schemes = list(KINDS.values()) if fraud == "mixed" else [KINDS[fraud]]
    for scheme in schemes:
        scheme(bank, FRAUD_SHARE / len(schemes), True)
    for look_alike in KINDS.values():
        look_alike(bank, LOOK_ALIKE_SHARE, False)

    ids = np.array([f"A{number:0{len(str(accounts))}}" for number in range(accounts)])
    nodes = {
        "id": ids,
        "holder": np.where(bank.is_business, "business", "person"),
        "age_days": bank.age.round().astype(int),
        "balance": bank.amounts(2000 * bank.wealth, accounts, spread=1).round(2),
        "verified": np.where(bank.is_verified, "yes", "no"),
        "label": np.where(bank.is_fraud, "fraud", "honest"),
    }
    source, target, amount, day, kind = map(np.concatenate, zip(*bank.ledger, strict=True))
    transfers = pd.DataFrame(
        {
            "source": ids[source.astype(int)],
            "target": ids[target.astype(int)],
            "amount": amount.round(2).clip(min=0.01),
            "time": np.datetime64("2025-01-01") + (86400 * day).astype("timedelta64[s]"),
            "type": np.array(TYPES)[kind],
        }
    )
    transfers = transfers[(source != target) & (day < DAYS)]
    return pd.DataFrame(nodes), transfers.sort_values("time", kind="stable", ignore_index=True)


def write(folder: Path, accounts: int = 5000, fraud: str = "mixed", seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in zip(("accounts", "transfers"), generate(accounts, fraud, seed), strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--accounts", type=int, default=5000, help="at least 200")
    parser.add_argument("--fraud", choices=[*KINDS, "mixed"], default="mixed")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.accounts < TOWN_SIZE:
        parser.error(f"--accounts must be at least {TOWN_SIZE}")
    write(**vars(arguments))


if __name__ == "__main__":
    main()
