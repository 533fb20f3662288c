"""Generated old trees: the same data written in many ways, with numbered comments."""

import random
import re

import yaml

NAMES = ("a", "b", "c", "größe")
TARGETS = ("lib.One", "lib.Two", "lib.sub.Three")


class Generator:
    def __init__(self, seed, class_keys=("class", "cls", "target", "_target_")):
        self.random, self.class_keys, self.comments, self.anchors = random.Random(seed), class_keys, 0, []
        self.anchor_count = 0

    def chance(self, share):
        return self.random.random() < share

    def value(self, depth, has_room):
        kind = self.random.choice(["scalar"] * (1 + depth * 2) + ["object", "object", "mapping", "list"])
        if kind == "scalar" or depth > 3:
            return self.random.choice([1, 2.5, True, None, "text", "a: #b", "two\nlines\n", "é", "'q'"])
        if kind == "list":
            return [self.value(depth + 1, False) for _ in range(self.random.randint(0, 2))]
        return self.mapping(depth, True) if kind == "mapping" else self.object(depth, has_room)

    def mapping(self, depth, has_room):
        names = self.random.sample(NAMES, self.random.randint(0, 3))
        return {name: self.value(depth + 1, has_room) for name in names}

    def object(self, depth, has_room):
        items = [(self.random.choice(self.class_keys), self.random.choice(TARGETS))]
        items.append(("params", None if self.chance(0.1) else self.mapping(depth, False)))
        if has_room and self.chance(0.5):
            items.append((self.random.choice(["name", "a"]), self.value(depth + 2, True)))
        self.random.shuffle(items)
        return dict(items)

    def tree(self):
        data = {name: self.value(0, True) for name in ("one", "two", "three")}
        data["model"] = self.object(0, True)
        data["alias"] = "${model}"
        paths = [path for path, value in leaves(data) if isinstance(value, int | float)]
        paths += [("alias", *path[1:]) for path in paths if path[0] == "model"]
        for index, path in enumerate(self.random.sample(paths, min(4, len(paths)))):
            data[f"ref{index}"] = self.random.choice(["", "x/"]) + "${" + ".".join(path) + "}"
        option = {"model": data.pop("model")}
        if self.chance(0.4) and option["model"]["params"]:
            data["model"] = {"params": option["model"].pop("params")}
        files = {"config.yaml": {"defaults": [{"group": "first"}], **data}, "group/first.yaml": option}
        return {name: self.text(content) for name, content in files.items()}

    def text(self, data):
        self.anchors = []
        text = "".join(self.entries(data, 0, self.random.choice([2, 2, 4, 3])))
        return text.removesuffix("\n") if self.chance(0.2) and "|" not in text else text

    def comment(self, margin=None):
        if not self.chance(0.25):
            return ""
        self.comments += 1
        return f"  # note {self.comments}" if margin is None else f"{' ' * margin}# note {self.comments}\n"

    def entries(self, data, indent, step):
        for key, value in data.items():
            yield self.comment(self.random.choice([0, indent])) + "\n" * self.chance(0.1)
            yield f"{' ' * indent}{key}:{self.node(value, indent, step)}"
            if isinstance(value, dict) and value and key != "params" and self.anchors and self.chance(0.3):
                yield f"{' ' * indent}{key}_copy: *{self.anchors[-1]}\n" * (indent == 0)

    def node(self, value, indent, step):
        if value == "two\nlines\n" and self.chance(0.7):
            return f" |\n{' ' * (indent + step)}two\n{' ' * (indent + step)}lines\n"
        if not isinstance(value, dict | list) or not value or self.chance(0.2):
            flow = yaml.safe_dump(
                [value], default_flow_style=True, width=9999, allow_unicode=True, sort_keys=False
            )
            return f" {flow.strip()[1:-1].replace(chr(10) * 2, chr(10) * 2 + ' ' * indent)}{self.comment()}\n"
        inner = indent + step
        if isinstance(value, list):
            return f"{self.comment()}\n" + "".join(self.item(each, inner, step) for each in value)
        self.anchor_count += 1
        is_half = ("params" in value) != any(key in value for key in self.class_keys)
        anchor = f"x{self.anchor_count}" if self.chance(0.15) and not is_half else None
        text = f"{f' &{anchor}' if anchor else ''}{self.comment()}\n" + "".join(
            self.entries(value, inner, step)
        )
        self.anchors += [anchor] * bool(anchor)
        return text

    def item(self, value, indent, step):
        if isinstance(value, dict) and value and self.chance(0.7):
            lines = "".join(self.entries(value, indent + 2, step))
            return re.sub(rf"(?m)^ {{{indent + 2}}}(?=[^ #\n])", f"{' ' * indent}- ", lines, count=1)
        return f"{' ' * indent}-{self.node(value, indent, step)}"


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, str(key)))
    else:
        yield path, data
