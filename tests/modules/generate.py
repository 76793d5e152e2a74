"""Makes seeded scenarios out of a module's declared parameters and its file in `domains/`. README.md has the format."""

import random
from dataclasses import dataclass
from typing import Any

import yaml
from scenario import HERE, Scenario

COMMON = yaml.safe_load((HERE / "domains/_common.yml").read_text())
MODULES = sorted(path.stem for path in HERE.glob("domains/[a-z]*.yml"))


@dataclass(frozen=True)
class Domain:
    module: str
    settings: dict[str, Any]

    @classmethod
    def load(cls, name: str) -> "Domain":
        """`user@alpine` is a second domain of the module `user`."""
        module = name.partition("@")[0]
        own = yaml.safe_load((HERE / f"domains/{name}.yml").read_text())
        settings: dict[str, Any] = {}
        for part in [*(COMMON[name] for name in own.get("uses", [])), own]:
            for key, value in part.items():
                settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
        return cls(module, settings)

    @property
    def states(self) -> dict[str, str]:
        return dict(self.settings.get("states", {"any": ""}))

    def candidates(self, declared: dict[str, dict[str, Any]]) -> dict[str, list[Any]]:
        """The values to try for each parameter. Switches and choices need no entry in the file."""
        found = {}
        for name, option in declared.items():
            if name.startswith("_") or name in self.settings.get("left_out", {}):
                continue
            implied = [True, False] if option.get("type") == "bool" else list(option.get("choices", []))
            found[name] = self.settings.get("values", {}).get(name) or implied
            assert found[name], f"domains/{self.module}.yml has no values for `{name}`, and does not leave it out"
        return found

    def scenario(self, declared: dict[str, dict[str, Any]], seeds: range, with_faults: bool) -> Scenario:
        candidates = self.candidates(declared)
        steps = [self._generate(candidates, seed) for seed in seeds]
        for name, fault in self.settings.get("faults", {}).items() if with_faults else []:
            steps.append(self._step(name, fault.get("state", "any"), fault["args"]))
        settings = {
            key: self.settings[key]
            for key in ("setup", "controller", "watch", "vary", "ignore", "unordered")
            if key in self.settings
        }
        return Scenario(self.module, settings | {"steps": steps})

    def _generate(self, candidates: dict[str, list[Any]], seed: int) -> dict[str, Any]:
        """It depends on nothing but its seed, so that it can be run again alone."""
        chance = random.Random(f"{self.module} {seed}")
        state = chance.choice(list(self.states))
        names = list(chance.choice(self.settings.get("bases", [[]])))
        others = [
            name for name in candidates if name not in names and name not in self.settings.get("only_in_bases", [])
        ]
        names += chance.sample(others, min(len(others), chance.choice([0, 1, 1, 2, 2, 3, 4])))
        return self._step(f"seed {seed}", state, {name: chance.choice(candidates[name]) for name in names})

    def _step(self, name: str, state: str, args: dict[str, Any]) -> dict[str, Any]:
        before = f"umask 022; find /w -mindepth 1 -delete\n{self.settings.get('reset', '')}\n{self.states[state]}"
        return {"name": f"{name}, {state}", self.module: args, "before": before}
