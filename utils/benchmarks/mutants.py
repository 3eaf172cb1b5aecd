"""Plants one concurrency fault at a time in a C++ header. It works on the text, and takes every place that fits."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:\\\n|[^\n])*', re.DOTALL | re.MULTILINE)
FUNCTION_NAME = re.compile(r"(operator\s*[^\s\w(]+|~?\w+)\s*\(")
GUARD = re.compile(
    r"(?:typename )?[\w:]*(?:lock_guard|unique_lock|scoped_lock|ScopedLock)(?:<[\w:]+>)? "
    r"(?P<name>\w+)[({](?P<mutex>[^,;]+?)(?P<more>,[^;]+)?[)}];")
LOCK_PARAMETER = re.compile(r"unique_lock<[\w:]+>& ?(\w+)")
LOCK_CALL = re.compile(r"[\w\[\]]+\.lock\(\);")
NOTIFY = re.compile(r"\w+\.notify_(?:one|all)\(\);")
UPDATE = re.compile(r"\w+(?=\.(?:fetch_add|fetch_sub|compare_exchange_\w+)\()")
ATOMIC_NAME = re.compile(r"std::atomic<[\w: ]+> (\w+)")
ORDER = re.compile(r"(?<=memory_order_)\w+")
ATOMIC_CALL = re.compile(r"\b(load|store|exchange|fetch_\w+|compare_exchange_\w+|atomic_thread_fence)\(")
GUARDED_STATEMENT = re.compile(r"^[ \t]*if ?\(.*\) (?!return\b)(?P<statement>[\w+][^;()]*(?:\([^;]*\))?;)$", re.MULTILINE)


@dataclass(frozen=True)
class Function:
    name: str
    head: str  # The text before its body.
    start: int  # Of the opening brace.
    end: int  # Of the closing one.


@dataclass(frozen=True)
class Edit:
    operator: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutant:
    name: str  # "split:pop:2" is the second place to split a critical section in the functions named pop.
    operator: str
    function: str
    line: int
    text: str  # The whole header.


def code_of(text: str, active_lines: set[int]) -> str:
    """The text with blanks in place of comments, strings, directives and the lines that the preprocessor skips."""
    code = NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(line if number in active_lines else " " * len(line) for number, line in lines)


def end_of_block(code: str, inside: int) -> int:
    depth = 0
    for index in range(inside, len(code)):
        depth += {"{": 1, "}": -1}.get(code[index], 0)
        if depth < 0:
            return index
    return len(code)


def functions_of(code: str) -> Iterator[Function]:
    position = 0
    while found := re.compile(r"[;{}]").search(code, position):
        head, position = code[position:found.start()], found.end()
        name = FUNCTION_NAME.search(head)
        if found[0] == "{" and name and not re.search(r"\b(?:class|struct|namespace)\b[^<>()]*(?:\(\w+\)[^()]*)?$", head):
            end = end_of_block(code, position)
            yield Function(re.sub(r"\s", "", name[1]), head, found.start(), end)
            position = end + 1


def dropped_locks(code: str, function: Function) -> Iterator[Edit]:
    for guard in GUARD.finditer(code, function.start, function.end):
        text = ""
        if re.search(rf"\b{guard['name']}\b", code[guard.end():end_of_block(code, guard.end())]):
            # The guard is used further on, so it stays, on a mutex that nothing else locks.
            text = f"decltype({guard['mutex']}) unshared; " + guard[0].replace(guard["mutex"], "unshared")
        yield Edit("drop-lock", guard.start(), guard.end(), text)
    for call in LOCK_CALL.finditer(code, function.start, function.end):
        yield Edit("drop-lock", call.start(), call.end(), ";")


def splits_between(code: str, start: int, end: int, lock: str) -> Iterator[Edit]:
    """Unlocks and locks again between two statements, and between a condition and what depends on it."""
    split = f" {lock}.unlock(); {lock}.lock(); "
    for boundary in re.compile(r"(?:[;}]|\)\s*\{)(?=[ \t]*\n)").finditer(code, start, end):
        before, after = code[start:boundary.end()], code[boundary.end():end].strip()
        is_bare_return = re.match(r"return(?: [\w:]+)?;", after) is not None
        leaves = re.search(r"[;{}]\s*(?:return|break)\b[^;{}]*;$", ";" + before) is not None
        if after and not after.startswith(("}", "else", "while", "catch")) and not is_bare_return and not leaves:
            yield Edit("split", boundary.end(), boundary.end(), split)
    for guarded in GUARDED_STATEMENT.finditer(code, start, end):
        yield Edit("split", *guarded.span("statement"), f"{{{split}{guarded['statement']} }}")


def split_sections(code: str, function: Function, held: Mapping[str, str]) -> Iterator[Edit]:
    for guard in GUARD.finditer(code, function.start, function.end):
        if not guard["more"]:
            yield from splits_between(code, guard.end(), end_of_block(code, guard.end()), guard["mutex"])
    locks = [lock for pattern, lock in held.items() if re.fullmatch(pattern, function.name)]
    for lock in locks + LOCK_PARAMETER.findall(function.head):
        yield from splits_between(code, function.start + 1, function.end, lock)


def split_updates(code: str, function: Function) -> Iterator[Edit]:
    steps = [rf"(?<=\+\+|--){name}\b|\b{name}(?=\+\+|--)" for name in ATOMIC_NAME.findall(code)]
    for atomic in re.compile("|".join([UPDATE.pattern, *steps])).finditer(code, function.start, function.end):
        yield Edit("load-store", *atomic.span(), f"mutant::load_and_store({atomic[0]})")


def dropped_notifications(code: str, function: Function) -> Iterator[Edit]:
    for call in NOTIFY.finditer(code, function.start, function.end):
        yield Edit("drop-notify", *call.span(), ";")


def weakened_orders(code: str, function: Function) -> Iterator[Edit]:
    """One step down. The second order of a compare-exchange is that of a load."""
    for order in ORDER.finditer(code, function.start, function.end):
        call = list(ATOMIC_CALL.finditer(code, function.start, order.start()))[-1]
        kind = "load" if ORDER.search(code, call.end(), order.start() - 1) else call[1]
        steps = {"seq_cst": [{"load": "acquire", "store": "release"}.get(kind, "acq_rel")],
                 "acq_rel": ["acquire", "release"], "acquire": ["relaxed"], "release": ["relaxed"]}
        for weaker in steps.get(order[0], []):
            yield Edit(f"to-{weaker}", *order.span(), weaker)


def apply_each(text: str, code: str, edits_in: Callable[[Function], Iterable[Edit]]) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    for function in functions_of(code):
        for edit in sorted(edits_in(function), key=lambda edit: edit.start):
            name = f"{edit.operator}:{function.name}"
            seen[name] += 1
            yield Mutant(f"{name}:{seen[name]}", edit.operator, function.name, text.count("\n", 0, edit.start) + 1,
                         text[:edit.start] + edit.text + text[edit.end:])


def mutants_of(text: str, active_lines: set[int], held: Mapping[str, str]) -> Iterator[Mutant]:
    """`held` gives the mutex that the callers of a function hold, by a pattern for its name."""
    code = code_of(text, active_lines)
    return apply_each(text, code, lambda function: [*dropped_locks(code, function), *split_sections(code, function, held),
                                                    *split_updates(code, function), *dropped_notifications(code, function)])


def order_mutants_of(text: str) -> Iterator[Mutant]:
    code = code_of(text, set(range(text.count("\n") + 2)))
    return apply_each(text, code, lambda function: weakened_orders(code, function))
