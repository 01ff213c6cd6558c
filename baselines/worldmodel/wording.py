"""A model as sentences."""

from baselines.worldmodel.model import Change, Effect, Model, Pattern, Rule, Test
from baselines.worldmodel.situations import ACTION, ALIKE, FACING, HERE, KIND, SLOTS, Schema

_TURNS = "", "turn right", "turn round", "turn left"


def describe(model: Model) -> str:
    schema = model.schema
    lines = [*(_rule(schema, rule) for rule in model.rules), "otherwise nothing changes"]
    if model.step_reward:
        lines.append(f"reward {model.step_reward:+g} for each step")
    for reward, pattern, effect in model.payments:
        if effect:
            lines.append(f'reward {reward:+g} for "{_effect(schema, effect)}"')
        else:
            thing = name(schema, pattern)
            lines.append(f"reward {-reward:+g} for one {thing} less, {reward:+g} for one more")
    for pattern, reward in model.endings:
        lines.append(f"it ends when no {name(schema, pattern)} is left, with reward {reward:+g}")
    if model.beyond_it:
        lines.append(f"This game is outside what the model can express: {model.beyond_it}.")
    return "\n".join(lines)


def name(schema: Schema, pattern: Pattern | None) -> str:
    """Such as "box with no goal"."""
    if pattern is None:
        return "avatar"
    masks = sorted(
        (x for x in schema.masks if x & pattern.mask), key=lambda x: not x & pattern.value
    )
    return " with ".join(schema.word(mask, pattern.value) for mask in masks)


def _rule(schema: Schema, rule: Rule) -> str:
    tests = " and ".join(_test(schema, test) for test in sorted(rule.tests)) or "always"
    return f"if {tests}: {_effect(schema, rule.effect)}"


def _test(schema: Schema, test: Test) -> str:
    no = "" if test.holds else "not "
    if test.slot in (KIND, ACTION):
        is_move = test.slot == KIND and schema.headings[test.value] < FACING
        return f"the action is {no}{'a move' if is_move else schema.actions[test.value]}"
    if test.slot == ALIKE:
        label = next(field.name for field in schema.fields if field.label)
        return f"hand and ahead have {'the same' if test.value else 'another'} {label}"
    word = schema.word(test.mask, test.value)
    if not test.holds:
        word = word.replace("no ", "some ", 1) if test.value == 0 else f"no {word}"
    return f"{SLOTS[test.slot]} has {word}"


def _effect(schema: Schema, effect: Effect) -> str:
    def change(one: Change) -> str:
        if one.source is None:
            return f"{SLOTS[one.slot]} gets {schema.word(one.mask, one.value)}"
        field = schema.fields[schema.masks.index(one.mask)].name
        return f"{SLOTS[one.slot]} gets the {field} of {SLOTS[one.source]}"

    going = "the avatar is lost" if effect.goes is None else f"go {SLOTS[effect.goes]}"
    parts = [going * (effect.goes != HERE), _TURNS[effect.turns % 4], *map(change, effect.changes)]
    return ", ".join(filter(None, parts)) or "nothing changes"
