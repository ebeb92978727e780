"""Turning what one student handed in into a folder that can be run, and finding its main file.

The folder is in Arena's cache, so nothing of the teacher's is altered. It is named by a hash of its
contents, so a student whose files have not changed keeps the same folder.
"""

import errno
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.core.atomic_write import replacing
from arena.core.cache_folder import cache_folder
from arena.core.errors import InputError, quote
from arena.core.messages import listed
from arena.interchange.archives import MAX_ENTRIES, ArchiveEntry, UnusableError, zip_entries
from arena.interchange.submissions import Submission, without_copy_number

MAX_MEGABYTES = 100
MAX_FILES = 2000
MAX_NESTING = 3
"""The limits on one student's files: their size and number unpacked, and zips within zips."""

_PYTHON = (".py", ".ipynb")
_ZIP_LISTING = b"PK\x01\x02"
"""The bytes that start each line of a zip's list of files."""
_BAD_NAME_ERRORS = errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL


@dataclass(frozen=True)
class _File:
    """A file's contents, and the path under which the student handed it in, if they did."""

    data: bytes
    handed_in_as: str = ""
    is_executable: bool = False


Files = dict[PurePosixPath, _File]


@dataclass(frozen=True)
class Unpacked:
    """One student's files, on disk and ready to run."""

    folder: Path
    main: Path
    main_as_handed_in: str
    is_misnamed: bool
    """Whether no file had the wanted name, so that the only file of code was taken."""
    left_out: dict[str, str]
    """Each file that is not in the folder, with a clause that says why."""
    others: dict[str, tuple[str, ...]]
    """Each other file that the student handed in, with the paths at which it now is."""


def unpack(submission: Submission, wanted: str, handouts: Mapping[str, bytes]) -> Unpacked:
    """Write a student's files to a folder of their own, or raise `UnusableError`.

    `wanted` is the name of the main file. `handouts` holds the teacher's files by their paths. They
    are put beside the main file, in place of any copies that the student handed in.
    """
    reader = _Reader()
    files = reader.read(_latest_uploads(submission, wanted, reader.left_out))
    theirs = {PurePosixPath(name).name.casefold() for name in handouts}
    found, is_misnamed = _find_main(files, PurePosixPath(wanted).name, theirs)
    main = found
    if not is_misnamed or found.suffix.lower() == PurePosixPath(wanted).suffix.lower():
        main = found.with_name(PurePosixPath(wanted).name)
    handed_in_as = files[found].handed_in_as
    if not str(main).isprintable() or "\\" in str(main):
        raise UnusableError(f"the path {quote(handed_in_as)} has a character that is not allowed.")
    _restore_names(files)
    files[main] = _File(files[found].data, handed_in_as, is_executable=True)
    for name, data in handouts.items():
        if (path := main.parent / name) == main:
            continue
        if path in files and files[path].data != data:
            reader.left_out[files[path].handed_in_as] = "the course's own copy was used instead"
        files[path] = _File(data)
    folder = _write(files, owner=f"{submission.name} {submission.id}")
    others: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for path, file in files.items():
        if file.handed_in_as not in ("", handed_in_as, *reader.left_out, *reader.zips):
            others[file.handed_in_as] += (str(folder / path),)
    return Unpacked(folder, folder / main, handed_in_as, is_misnamed, reader.left_out, dict(others))


def _latest_uploads(
    submission: Submission, wanted: str, left_out: dict[str, str]
) -> list[ArchiveEntry]:
    """Return a submission's entries, without any code that Canvas shows was uploaded again.

    Data is left alone, since `layer-1.npy` and `layer-2.npy` may well be two different files.
    """
    kinds = (*_PYTHON, ".zip", PurePosixPath(wanted).suffix.lower())
    versions = defaultdict(list)
    for name in sorted(submission.uploads, key=submission.uploads.__getitem__):
        if PurePosixPath(name).suffix.lower() in kinds:
            versions[without_copy_number(name).casefold()].append(name)
    for *earlier, latest in versions.values():
        left_out.update(dict.fromkeys(earlier, f"{quote(latest)} was uploaded after it"))
    return [each for each in submission.entries if each.parts[0] not in left_out]


class _Reader:
    """Reads one student's files, and those in their zips, while it keeps count of the limits."""

    def __init__(self) -> None:
        self.left_out: dict[str, str] = {}
        self.zips: list[str] = []
        self._bytes = self._files = 0

    def read(self, entries: Sequence[ArchiveEntry], inside: str = "", nesting: int = 0) -> Files:
        """Return the files by their paths. `inside` is the path of their zip, and a slash."""
        self._count(entries)
        files: Files = {}
        for entry in entries:
            if entry.leaves_its_folder:
                raise UnusableError(f"the path {quote(entry.path)} leads out of its folder.")
            if entry.left_out:
                self.left_out[inside + entry.path] = entry.left_out
            elif entry.read:
                file = _File(entry.read(), inside + entry.path, entry.is_executable)
                if files.setdefault(PurePosixPath(entry.path), file) != file:
                    raise UnusableError(f"two different files are named {quote(entry.path)}.")
        for path in [each for each in files if each.suffix.lower() == ".zip"]:
            contents = self._unzip(files[path], nesting + 1)
            has_clash = any(path.parent / each in files for each in contents)
            place = path.with_name(f"{path.stem} unzipped") if has_clash else path.parent
            files |= {place / each: file for each, file in contents.items()}
        return files

    def _unzip(self, file: _File, nesting: int) -> Files:
        name = file.handed_in_as
        if nesting > MAX_NESTING:
            raise UnusableError(f"its zips are nested more than {MAX_NESTING} deep, the limit.")
        if file.data.count(_ZIP_LISTING) > MAX_ENTRIES:  # Even to list so many would be slow.
            raise UnusableError(f"it has more than {MAX_FILES:,} files, the limit.")
        self.zips.append(name)
        return self.read(zip_entries(io.BytesIO(file.data), name), f"{name}/", nesting)

    def _count(self, entries: Sequence[ArchiveEntry]) -> None:
        self._files += sum(bool(each.read) for each in entries)
        self._bytes += sum(each.size for each in entries)
        if self._files > MAX_FILES:
            raise UnusableError(f"it has more than {MAX_FILES:,} files, the limit.")
        if self._bytes > MAX_MEGABYTES * 2**20:
            raise UnusableError(f"its files come to more than {MAX_MEGABYTES} MB, the limit.")


def _find_main(files: Files, wanted: str, handouts: set[str]) -> tuple[PurePosixPath, bool]:
    """Return the path of the main file, and whether it lacks the wanted name."""

    def names(paths: Iterable[PurePosixPath]) -> str:
        return listed([quote(files[path].handed_in_as) for path in paths])

    def spellings(path: PurePosixPath) -> tuple[str, str]:
        return path.name.casefold(), without_copy_number(path.name).casefold()

    named = [path for path in files if wanted.casefold() in spellings(path)]
    if len({files[path].data for path in named}) > 1:
        raise UnusableError(f"more than one file could be its {wanted}: {names(named)}.")
    if named:
        return min(named, key=lambda path: (len(path.parts), path.name != wanted)), False
    suffix = PurePosixPath(wanted).suffix.lower()
    kinds = _PYTHON if suffix in _PYTHON else (suffix,)
    code = [
        path
        for path in files
        if path.suffix.lower() in kinds and handouts.isdisjoint(spellings(path))
    ]
    if len(code) == 1:
        return code[0], True
    if code:
        raise UnusableError(f"it has no {wanted}, and any of these could be meant: {names(code)}.")
    raise UnusableError(f"it has no {wanted}" + (f", only {names(files)}." if files else "."))


def _restore_names(files: Files) -> None:
    """Make `helper-1.py` available as `helper.py` too, unless another file could be meant."""
    copies = defaultdict(list)
    for path, file in files.items():
        copies[path.with_name(without_copy_number(path.name))].append(file)
    for path, (file, *rivals) in copies.items():
        if all(each.data == file.data for each in rivals):
            files.setdefault(path, file)
        elif path not in files and path.suffix == ".py":
            names = listed([quote(each.handed_in_as) for each in (file, *rivals)])
            raise UnusableError(f"more than one file could be its {path.name}: {names}.")


def _write(files: Files, owner: str) -> Path:
    """Return the cache's folder for these files, having written any that it lacks."""
    contents = [(str(path), hashlib.sha256(file.data).digest()) for path, file in files.items()]
    name = hashlib.sha256(ascii((owner, sorted(contents))).encode()).hexdigest()[:20]
    folder = cache_folder().absolute() / "submissions" / name
    for path, file in files.items():
        target = folder / path
        if not target.is_relative_to(folder):  # On Windows, a part such as `C:` starts afresh.
            raise UnusableError(f"the path {quote(path)} leads out of its folder.")
        try:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (target.is_file() and target.read_bytes() == file.data):
                with replacing(target) as draft:  # Another run may be reading the same folder.
                    draft.write_bytes(file.data)
                    draft.chmod(0o755 if file.is_executable else 0o644)
        except OSError as error:
            if error.errno in _BAD_NAME_ERRORS and folder.parent.is_dir():
                raise UnusableError(f"{quote(path)} cannot be saved: {error.strerror}.") from None
            raise InputError(
                f"the submissions cannot be unpacked in {folder.parent}: {error.strerror}. "
                "Set ARENA_CACHE to a folder that can be written."
            ) from None
    return folder
