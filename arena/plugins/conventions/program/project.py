"""The rest of the project to which an agent's file belongs.

    main.py      from board import Board;  from ai import best_move;  best_move(Board(), 6)
    board.py
    ai.py        imports nothing

Only main.py says how deep ai.py searches, and only board.py can make its board. A file belongs to
the project by its imports, and never by lying nearby, where it may be another student's work.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from arena.core.source import File, FileSource, ImportPlace
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.imports import files_of_modules, holds_module, imports_in, uninstalled_modules_of
from arena.plugins.syntax import parse_or_empty, read_once

_MOST_FILES_IN_A_FOLDER = 60
_MOST_FOLDERS = 20
_MOST_BYTES_IN_A_PACKAGE = 3_000_000
_MOST_CALLERS = 4
_MOST_STARTERS = 8
_MOST_CLASS_FILES = 2
_TEST = re.compile(r"^(test|conftest|bench)|_tests?$", re.I)
_KIND_OF_PLAYER = re.compile(
    r"(_|ai|agents?|players?|bots?|engine|algorithms?|search|base|abstract|human|manual|user|random"
    r"|computer|greedy|heuristic|rules?|based|simple|smart|easy|medium|hard|mini?|max|expecti|nega"
    r"|alpha|beta|zero|pruning|mcts|monte|carlo|pure|q|learning|game|board|gui|main)+",
    re.I,
)
_NOT_A_GAME = re.compile(
    r"(?i)^__init__$|test|bench|train|eval|plot|experim|profil|perform|generat"
)
_WAITS_FOR_A_PERSON = re.compile(rb"^[^#\n]*(= *(int\()?input|\.mainloop|\.event\.get)\(", re.M)
_IMPORT_BY_TEXT = re.compile(rb"(import_module|__import__|(?<![.\w])exec)\(")
_MAIN = words.Words("main play run human")
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_BUILT_IN_ATTRIBUTES = frozenset({*dir(list), *dir(dict), *dir(set), *dir(str)})


class CallingFile(NamedTuple):
    """A file that imports the agent's file."""

    path: Path
    root: Path
    """The folder from which its imports are found."""
    uses_a_package: bool
    """Whether it knows the agent's file by a dotted name, such as `agents.minimax`."""
    is_relative: bool = False
    """Whether its import begins with a dot, so that its `root` has to be a package."""


def calling_files(source: FileSource) -> list[CallingFile]:
    """Return the files of the program's own game that import the agent's file, nearest first."""
    agent = source.file.path
    near = _files_near(agent, source.folder)
    found = filterfalse(_is_in_a_huge_package, _importers_of(agent, near))
    own = [each for each in found if not _is_another_agent(each.path, agent)]
    return sorted(own, key=lambda each: _is_no_game(each.path))[:_MOST_CALLERS]


def indirect_callers(source: FileSource, callers: list[CallingFile]) -> list[CallingFile]:
    """Return the files that import one of an agent's `callers`, and may set its depth or time."""
    agent = source.file.path
    near = [*_files_near(agent, _root_of(source, callers))]
    known = {agent, *(each.path for each in callers)}
    found = {
        each.path: each
        for caller in callers
        for each in filterfalse(_is_in_a_huge_package, _importers_of(caller.path, near))
        if not (each.path in known or _is_no_game(each.path))
        if not _is_another_agent(each.path, agent)
    }
    return [*found.values()][:_MOST_CALLERS]


def _is_a_test(path: Path) -> bool:
    """Tell whether a file is named as a test is, and is no game in which a person tries things."""
    return bool(_TEST.search(path.stem)) and not _WAITS_FOR_A_PERSON.search(path.read_bytes())


def _is_no_game(path: Path) -> bool:
    """Tell whether a file seems to be a test, an experiment or the like."""
    return _is_a_test(path) if _TEST.search(path.stem) else bool(_NOT_A_GAME.search(path.stem))


def _is_in_a_huge_package(caller: CallingFile) -> bool:
    """Tell whether a file brings more code with it than can be read in a few seconds."""
    package = caller.root / caller.path.relative_to(caller.root).parts[0]
    sizes = (path.stat().st_size for path in package.rglob("*.py") if path.is_file())
    return sum(sizes) > _MOST_BYTES_IN_A_PACKAGE


def with_own_game(source: FileSource, callers: list[CallingFile]) -> FileSource:
    """Add to a source the files that may start the program's own game, and all that they import.

    Those are its `callers`, and the files that import them in turn.
    """
    agent = source.file.path
    own = {agent, *(file.path for file in source.imports)}
    starters, paths = [], set(own)
    waiting = [*callers]
    for caller in islice(waiting, _MOST_STARTERS):
        reached = _files_run_by(caller, agent)
        # A package counts as all of its files, but only those that are imported would run.
        others = [path for path in reached - own if _is_another_agent(path, agent)]
        if any(any(_importers_of(path, reached)) for path in others):
            continue
        starters.append(caller)
        paths |= reached
        known = {agent, *(each.path for each in waiting)}
        near = _files_near(agent, _root_of(source, starters))
        importers = filterfalse(_is_in_a_huge_package, _importers_of(caller.path, near))
        waiting += [each for each in importers if each.path not in known]
    return _with_files(source, paths, starters)


def starting_files(source: FileSource) -> dict[Path, str]:
    """Return those of a source's files that lead to the agent's, each with its module's name.

    Those likeliest to be the main program come first. Tests and experiments are left out.
    """
    agent, paths = source.file.path, [file.path for file in source.imports]
    found: dict[Path, Path] = {}
    imported, waiting = set(), [agent]
    for target in waiting:
        for each in _importers_of(target, paths):
            imported.add(target)
            if each.path not in found:
                found[each.path] = each.root
                waiting.append(each.path)
    games = [path for path in found if not _is_no_game(path) and _runs_code(path)]
    games.sort(key=lambda path: (path.stem not in _MAIN, path in imported))
    return {
        path: _module_name(path, agent.parent if found[path] == agent.parent else source.folder)
        for path in games
    }


def call_of_main(tree: ast.Module) -> list[ast.stmt]:
    """Return a list of the statement `main()` if a file leaves that call to others, or else [].

    A package's installed command begins in that way.
    """
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    is_defined = any(
        f.name == "main" and len(f.args.args) == len(f.args.defaults) for f in functions
    )
    is_called = any(isinstance(node, ast.Name) and node.id == "main" for node in ast.walk(tree))
    return ast.parse("main()").body if is_defined and not is_called else []


def _runs_code(path: Path) -> bool:
    """Tell whether a file's top level does more than import and define things."""
    tree = parse_or_empty(path)
    acting = [each for each in tree.body if not isinstance(each, _DEFINITIONS)] + call_of_main(tree)
    return any(isinstance(node, ast.Call) for each in acting for node in ast.walk(each))


def with_modules(source: FileSource, project: FileSource, names: Collection[str]) -> FileSource:
    """Add to a source those modules of its whole `project` that have some names, and their imports.

    Return `source` itself if it can import all of them already.
    """
    folders = dict.fromkeys([project.folder, project.file.path.parent])
    lacking = (_module_names_of(project) - _module_names_of(source)).intersection(names)
    if not lacking:
        return source
    tops = {name.partition(".")[0] for name in lacking}
    if project.place.is_in_package:
        tops.add(_module_name(project.file.path, project.folder).partition(".")[0])
    paths = {file.path for file in source.imports}
    paths.update(path for folder in folders for path in files_of_modules(folder, tops))
    return replace(project, imports=tuple(each for each in project.imports if each.path in paths))


def _module_names_of(source: FileSource) -> set[str]:
    """Return the names by which a source's files can be imported."""
    folders = source.folder, source.file.path.parent
    paths = [file.path for file in source.files]
    return {_module_name(path, top) for path in paths for top in folders if top in path.parents}


def _files_run_by(caller: CallingFile, agent: Path) -> set[Path]:
    top = caller.path.relative_to(caller.root).with_suffix("").parts[0]
    on_path = [agent.parent] if _adds_to_path(caller.path, agent.parent) else []
    return files_of_modules(caller.root, [top], on_path)


def _with_files(source: FileSource, paths: set[Path], callers: list[CallingFile]) -> FileSource:
    """Return a source with more files, whose root is high enough for the callers' imports."""
    agent, place = source.file.path, source.place
    root = _root_of(source, callers)
    uses_a_package = any(each.uses_a_package for each in callers)
    games = [each for each in callers if each.path.stem != "__init__"]
    is_a_package = bool(games) and all(each.is_relative and each.root == root for each in games)
    uses_a_package |= is_a_package
    if root != source.folder or (uses_a_package and not place.is_in_package):
        place = ImportPlace(agent.parents.index(root), uses_a_package, is_a_package)
        if place.is_in_package:
            paths = paths | files_of_modules(root, [agent.relative_to(root).parts[0]])
    imports = tuple(File.at(path) for path in sorted(paths - {agent}))
    return replace(source, imports=imports, place=place)


def _root_of(source: FileSource, callers: list[CallingFile]) -> Path:
    return min([source.folder, *(each.root for each in callers)], key=lambda each: len(each.parts))


def with_class_files(
    source: FileSource, callers: list[CallingFile]
) -> tuple[FileSource, list[str]]:
    """Add to a source the project's files whose classes have the attributes that the agent reads.

    Return that source, and the names by which to import those files.
    """
    agent = source.file.path
    root = _root_of(source, callers)
    roots = {file.path: source.folder for file in source.imports}
    for caller in callers:
        own = _module_name(caller.path, caller.root).partition(".")[0]
        roots = dict.fromkeys(files_of_modules(caller.root, [own]), caller.root) | roots
    asked = _attributes_read_by(agent)
    asked = asked.difference(*_attributes_of_classes(agent)) or asked
    matches = {
        path: count
        for path in sorted(roots.keys() - {agent})
        if roots[path] in (root, agent.parent) and not _is_a_test(path)
        if (count := _best_match(path, asked)) and not _is_another_agent(path, agent)
    }
    best = sorted(matches, key=lambda path: -matches[path])[:_MOST_CLASS_FILES]
    best = [path for path in best if 2 * matches[path] > matches[best[0]]]
    names = [_module_name(path, roots[path]) for path in best]
    paths = {file.path for file in source.imports}
    for path, name in zip(best, names, strict=True):
        paths |= files_of_modules(roots[path], [name.partition(".")[0]])
    is_in_folder = all(path.is_relative_to(source.folder) for path in paths)
    return _with_files(source, paths, [] if is_in_folder else callers), names


def with_files_named_in(interface: FileSource, source: FileSource) -> FileSource:
    """Return a source with its project's class files, if an interface file names one.

    It may do so in an `import` statement, or as text, as in `import_module("board")`.
    """
    callers = calling_files(source)
    named = {*_texts_in(interface.file.path)} | uninstalled_modules_of(interface.file.path)
    wider, names = with_class_files(source, callers)
    if named.intersection(names):
        source = wider
    return with_modules(source, with_own_game(source, callers), named)


def _files_near(agent: Path, root: Path) -> Iterator[Path]:
    """Yield the Python files beside the agent's, and in the folders above, below and beside.

    They reach up to the project's `root`, and at least to the folder above.
    """
    above = agent.parents[: max(agent.parents.index(root), 1) + 1]
    folders = [*above]
    for outer in above:
        with suppress(OSError):
            inner = [*islice(outer.glob("*/"), _MOST_FOLDERS + 1)]
            if len(inner) <= _MOST_FOLDERS:  # A folder with more is no single project.
                folders += sorted(each for each in inner if not _TEST.search(each.name))
    for folder in dict.fromkeys(folders):
        with suppress(OSError):
            paths = sorted(folder.glob("*.py"))[:_MOST_FILES_IN_A_FOLDER]
            yield from (p for p in paths if p != agent and p.is_file() and not _is_a_test(p))


def _importers_of(target: Path, paths: Iterable[Path]) -> Iterator[CallingFile]:
    """Yield those of some files that import the file `target`."""
    module = _as_module(target)
    for path in paths:
        # From another folder, an import has to name the target's folder too.
        is_below = module.parent in path.parents
        names = [module.name] if is_below else [module.name, module.parent.name]
        with suppress(OSError):
            text = path.read_bytes()
            if path != target and all(name.encode(errors="replace") in text for name in names):
                yield from islice(_imports_of(target, path), 1)


def _imports_of(agent: Path, file: Path) -> Iterator[CallingFile]:
    """Yield a file as a caller, for each of its imports that leads to the agent's file."""
    module = _as_module(agent)
    for parts, level in imports_in(file):
        folders = file.parents[level - 1 : level] if level else file.parents[:3]
        folder = next((each for each in folders if holds_module(each, parts)), None)
        if folder and folder.joinpath(*parts) == module:
            yield CallingFile(file, folder, agent.parent != folder, is_relative=level > 0)
        elif parts == (agent.stem,) and _adds_to_path(file, agent.parent):
            yield CallingFile(file, file.parent, uses_a_package=False)
    if file.parent == agent.parent and _imports_by_text(file, agent.stem):
        yield CallingFile(file, file.parent, uses_a_package=False)


def _imports_by_text(file: Path, name: str) -> bool:
    """Tell whether a file quotes a module's name, and has a way to import what a text names."""
    return name in _texts_in(file) and bool(_IMPORT_BY_TEXT.search(file.read_bytes()))


def _as_module(file: Path) -> Path:
    """Return the path that an import of a file spells out. For `__init__.py` it is the folder."""
    return file.parent if file.stem == "__init__" else file.with_suffix("")


def _adds_to_path(file: Path, folder: Path) -> bool:
    """Tell whether a file seems to add a folder beside it to `sys.path`, as it quotes its name."""
    is_beside = file.parent == folder.parent
    return is_beside and any(text.strip("./\\") == folder.name for text in _texts_in(file))


def _is_another_agent(path: Path, agent: Path) -> bool:
    """Tell whether a file seems to be a classmate's: it, or its folder, has an agent like this.

    A file that is named for a kind of player, and not for an author, is the same project's.
    """
    if path.parent != agent.parent and path.with_name(agent.name).is_file():
        return True
    if _KIND_OF_PLAYER.fullmatch(path.stem):
        return False
    shared = {*_functions_in(path)} & {*_functions_in(agent)}
    return any(name in words.AGENT and name not in words.HELPING for name in shared)


@read_once
def _texts_in(path: Path) -> set[str]:
    constants = [n.value for n in ast.walk(parse_or_empty(path)) if isinstance(n, ast.Constant)]
    return {each for each in constants if isinstance(each, str)}


@read_once
def _functions_in(path: Path) -> set[str]:
    return {n.name for n in ast.walk(parse_or_empty(path)) if isinstance(n, ast.FunctionDef)}


def _attributes_read_by(path: Path) -> set[str]:
    """Return the attributes that a file reads from objects other than `self` and its imports."""
    nodes = [*ast.walk(parse_or_empty(path))]
    imports = [node for node in nodes if isinstance(node, ast.Import)]
    known = {"self", *(alias.asname or alias.name for node in imports for alias in node.names)}
    return {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") not in known
    } - _BUILT_IN_ATTRIBUTES


def _best_match(path: Path, asked: set[str]) -> int:
    """Return the most of some attributes that any one class in a file has."""
    return max((len(names & asked) for names in _attributes_of_classes(path)), default=0)


def _attributes_of_classes(path: Path) -> Iterator[set[str]]:
    """Yield the names of the methods and attributes of each class in a file."""
    for kind in parse_or_empty(path).body:
        if isinstance(kind, ast.ClassDef):
            nodes = [*ast.walk(kind)]
            names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
            stored = [n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
            names |= {node.attr for node in stored if isinstance(node, ast.Attribute)}
            yield names | {ast.unparse(n.target) for n in kind.body if isinstance(n, ast.AnnAssign)}


def _module_name(path: Path, root: Path) -> str:
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
