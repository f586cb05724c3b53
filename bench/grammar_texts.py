"""Seeded texts for the grammars in bench/grammars, spaced and named as people write them."""

import random

WORDS = [
    "account",
    "amount",
    "balance",
    "buffer",
    "city",
    "count",
    "customer",
    "date",
    "discount",
    "entry",
    "height",
    "index",
    "item",
    "length",
    "limit_of",
    "name",
    "node",
    "offset",
    "order_id",
    "price",
    "product",
    "quantity",
    "rate",
    "region",
    "result",
    "score",
    "size",
    "status",
    "total",
    "user",
    "value",
    "width",
]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self) -> str:
        return "_".join(self.random.sample(WORDS, self.random.choice((1, 1, 2))))

    def number(self) -> str:
        return self.pick(
            str(self.random.randrange(10)), str(self.random.randrange(5000)), f"{self.random.random():.2f}"
        )

    def phrase(self) -> str:
        return " ".join(self.random.sample(WORDS, self.random.randint(1, 5))).capitalize()

    def arithmetic(self, depth: int = 3) -> str:
        text = self.operand(depth)
        for _ in range(self.random.randint(0, depth + 1)):
            text += f" {self.pick(*'+-*/')} {self.operand(depth)}"
        return text

    def operand(self, depth: int) -> str:
        if depth > 0 and self.chance(0.4):
            return f"{self.pick('', '', 'sqrt', 'round')}({self.arithmetic(depth - 1)})"
        return self.pick(self.name(), self.number())

    def sql(self) -> str:
        return self.query(2) + ";"

    def query(self, depth: int) -> str:
        columns = (
            self.pick(self.column(), f"{self.pick('COUNT', 'SUM', 'AVG')}({self.column()}) AS {self.name()}")
            for _ in range(self.random.randint(1, 4))
        )
        clauses = [f"SELECT {', '.join(columns)}", f"FROM {self.name()}"]
        optional = [
            f"LEFT JOIN {self.name()} ON {self.column()} = {self.column()}",
            "WHERE " + self.pick(" AND ", " OR ").join(self.test(depth) for _ in range(self.random.randint(1, 3))),
            f"GROUP BY {self.column()}",
            f"ORDER BY {self.column()} {self.pick('ASC', 'DESC')}",
            f"LIMIT {self.random.randrange(100)}",
        ]
        return self.pick(" ", "\n").join(clauses + [clause for clause in optional if self.chance(0.7)])

    def column(self) -> str:
        return self.pick(self.name(), f"{self.name()}.{self.name()}")

    def test(self, depth: int) -> str:
        if depth > 0 and self.chance(0.2):
            return f"{self.column()} IN ({self.query(depth - 1)})"
        tests = (f"= '{self.phrase()}'", f">= {self.number()}", "IS NOT NULL", f"BETWEEN 1 AND {self.number()}")
        return f"{self.column()} {self.pick(*tests)}"

    def c(self) -> str:
        parameters = ", ".join(f"{self.type()}{self.name()}" for _ in range(self.random.randint(0, 3)))
        return f"{self.type()}{self.name()}({parameters}) {self.block(0)}"

    def type(self) -> str:
        return self.pick("int ", "float ", "const char *", f"struct {self.name()} *")

    def block(self, level: int) -> str:
        lines = ("    " * (level + 1) + self.statement(level + 1) + "\n" for _ in range(self.random.randint(2, 4)))
        return "{\n" + "".join(lines) + "    " * level + "}"

    def statement(self, level: int) -> str:
        if level < 3 and self.chance(0.35):
            test = f"{self.name()} {self.pick('<', '==', '!=')} {self.arithmetic(0)}"
            head = self.pick(
                f"if ({test})", f"while ({test} && !{self.name()})", f"for (int i = 0; i < {self.name()}; i++)"
            )
            return f"{head} {self.block(level)}"
        return self.pick(
            f"{self.type()}{self.name()} = {self.arithmetic(1)};",
            f"{self.name()}->{self.name()}[i] += {self.arithmetic(1)};",
            f'printf("{self.phrase()}: %d\\n", {self.name()});',
            f"return {self.arithmetic(0)}; // {self.phrase()}",
        )
