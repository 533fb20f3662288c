"""Small projects from Hydra's grammar: trees with defaults lists, packages and odd values, and command lines."""

import random

GROUPS = {"db": ["a", "b", "sql/c"], "net": ["a", "b"], "net/enc": ["a", "b"], "exp": ["a", "b"]}
VALUES = [
    *(
        "1",
        "2.5",
        "1e3",
        "1_000",
        "1_e3",
        "010",
        "yes",
        "null",
        "'1'",
        "text",
        "???",
        "[1, 2]",
        "{x: 1, y: 2}",
    ),
    *("{1: a, 2: b}", "${seed}", "n${seed}", "${box}", "${box.x}", "{yml: 1}"),
]
NEWER_VALUES = [
    "${oc.env:NOT_SET,7}",
    "${oc.env:NOT_SET,???}",
    "${oc.select:gone,3}",
    "${.k}",
    "${oc.decode:'4'}",
]
TYPED = [
    "3",
    "-0.5",
    "1e-3",
    "1_0",
    "true",
    "null",
    "a-b",
    "'a b'",
    "[1,2]",
    "{x:5}",
    "{z:5}",
    "${seed}",
    "???",
    "",
]
SWEEPS = [
    *("1,2", "choice(a,b)", "range(1,3)", "range(0,0.9,0.3)", "range(0,1,0.5)", "int(range(0,5,2.5))"),
    *("float(range(1,3))", "sort(3,1,2)", "sort(range(1,6,2),reverse=true)", "str(1,2)", "[1],[2]"),
]
KEYS = [
    "seed",
    "k",
    "v",
    "box",
    "box.x",
    "box.z",
    "v.1",
    "v.x",
    "v.yml",
    "db.k",
    "net.v",
    "net.enc.k",
    "common",
]
RELEASES = {"1.0.7": "", "1.1.2": "", "1.3": ", version_base='1.1'", "1.3 ": ", version_base='1.2'"}
APP = """import hydra
from omegaconf import OmegaConf

def plain(node, key):
    try:
        value = node[key]
    except Exception:
        return "unreadable"
    if OmegaConf.is_dict(value):
        return sorted((repr(name), plain(value, name)) for name in list(value.keys()))
    return [plain(value, index) for index in range(len(value))] if OmegaConf.is_list(value) else repr(value)

@hydra.main(config_path="conf", config_name="config"%s)
def main(cfg):
    print("JOB", plain({0: cfg}, 0))

main()
"""


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.key = list(RELEASES)[seed % len(RELEASES)]
        self.release, self.nests = self.key.strip(), self.key != "1.0.7"

    def maybe(self, share):
        return self.chance.random() < share

    def pick(self, options):
        return self.chance.choice(list(options))

    def values(self):
        options = VALUES + NEWER_VALUES * self.nests
        return "".join(f"{key}: {self.pick(options)}\n" for key in ("k", "v") if self.maybe(0.8))

    def entry(self, group, start=""):
        package = (
            self.pick(["@other", "@_global_", "@_here_" if self.nests else "@other"])
            if self.maybe(0.15)
            else ""
        )
        option = "null" if self.maybe(0.1) else self.pick(GROUPS[group])
        optional = "optional " if self.nests and self.maybe(0.15) else ""
        return f"{optional}{start}{group}{package}: {option}"

    def listed(self, entries, overrides=()):
        if self.nests and self.maybe(0.7):
            entries.insert(self.chance.randint(0, len(entries)), "_self_")
        return "defaults:\n" + "".join(f"  - {each}\n" for each in (*entries, *overrides)) if entries else ""

    def option(self, group):
        header = self.pick(
            ["_group_", "_global_", "_group_._name_", "own", "", ""] if group != "exp" else ["_global_"]
        )
        entries, overrides = [], []
        if self.nests and group == "net" and self.maybe(0.6):
            entries.append(self.entry("net/enc").replace("net/", ""))
        if self.nests and "/" not in group and self.maybe(0.2):
            entries.append(self.pick(["/common", "../common", "/common@_here_", "../common@_here_"]))
        if self.nests and group == "exp" and self.maybe(0.6):
            entries, overrides = entries or ["/common"], [f"override /db: {self.pick(GROUPS['db'])}"]
        return (f"# @package {header}\n" if header else "") + self.listed(entries, overrides) + self.values()

    def command_line(self):
        words = []
        for _ in range(self.chance.randint(0, 2)):
            group, key = self.pick(GROUPS), self.pick(KEYS)
            words.append(
                self.pick(
                    [
                        f"{self.pick(['', '', '+'])}{group}={self.pick(GROUPS[group])}",
                        f"+exp={self.pick(GROUPS['exp'])}",
                        f"~{self.pick([group, key])}{self.pick(['', '', '=null', '=1'])}",
                        f"{self.pick(['', '+', '++' if self.nests else ''])}{key}={self.pick(TYPED)}",
                        f"{self.pick(['seed', 'box.x'])}={self.pick(TYPED)}",
                    ]
                )
            )
        if self.maybe(0.25):
            words += [
                self.pick([f"seed={self.pick(SWEEPS)}", "db=a,b", "net=glob(*)", "db=glob(*,exclude=a)"]),
                "-m",
            ]
        return words

    def project(self):
        files = {f"conf/{g}/{name}.yaml": self.option(g) for g, names in GROUPS.items() for name in names}
        entries = [self.entry(group) for group in ("db", "net") if self.maybe(0.85)]
        entries += ["common"] if self.maybe(0.3) else []
        self.chance.shuffle(entries)
        files["conf/config.yaml"] = self.listed(entries) + "seed: 1\nbox: {x: 1, y: 2}\n" + self.values()
        files["conf/common.yaml"] = "common: 1\n" + self.values()
        return {**files, "app.py": APP % RELEASES[self.key]}, [self.command_line() for _ in range(6)]
