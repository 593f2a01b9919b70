"""The `bagit` format: each record's metadata, text and files with their checksums, as RFC 8493 has it."""

from hashlib import sha256
from importlib.metadata import version

from dewdrop.export.copying import name_for, other_files, saved_files
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.jsonl import described_line
from dewdrop.model import now
from dewdrop.store.completeness import completeness
from dewdrop.store.files import sha256_of

MANIFEST = "manifest-sha256.txt"


Listed = tuple[str, str, int]
"""A file's path, checksum and size."""


class BagWriter(IncrementalWriter[list[Listed]]):
    summary_type = list[Listed]
    vouches_for_files = True

    def start(self) -> None:
        (self.folder / "data").mkdir()
        self._manifest = self.open_text(MANIFEST)
        self._count = self._bytes = 0
        self._taken: set[str] = set()

    def _list(self, path: str, checksum: str, size: int) -> None:
        self._manifest.write(f"{checksum}  {path}\n")
        self._count, self._bytes = self._count + 1, self._bytes + size
        self._taken.add(checksum)

    def write(self, description: Description) -> list[Listed]:
        record, listed = description.record, []
        folder = f"data/records/{record.number}"
        written = {"record.json": described_line(description), "text.txt": f"{description.text}\n".encode()}
        for name, data in written.items():
            self.path(f"{folder}/{name}").write_bytes(data)
            listed.append((f"{folder}/{name}", sha256(data).hexdigest(), len(data)))
        for name, file in [] if record.part_of else saved_files(record, with_thumbnail=True):
            self.place(file.path, f"{folder}/{name}")
            listed.append((f"{folder}/{name}", file.sha256, file.size or 0))
        return listed

    def take(self, number: int, summary: list[Listed]) -> None:
        for listed in summary:
            self._list(*listed)

    def finish(self) -> None:
        for file in other_files(self.job.workspace, self._taken, self.job.progress):
            self.place(file.path, path := "data/other-files/" + name_for(file.sha256[:12], file.url, file.path))
            self._list(path, file.sha256, file.size)
        self._manifest.close()
        about = {
            "Source-Organization": self.publication.publisher,
            "External-Description": f"The records of {self.publication.name}. {completeness(self.job.workspace)}",
            "Bagging-Date": f"{now():%Y-%m-%d}",
            "Bag-Software-Agent": f"Dewdrop {version('dewdrop')}",
            "Payload-Oxum": f"{self._bytes}.{self._count}",
        }
        tags = {"bagit.txt": {"BagIt-Version": "1.0", "Tag-File-Character-Encoding": "UTF-8"}, "bag-info.txt": about}
        for name, values in tags.items():
            (self.folder / name).write_bytes(
                "".join(f"{tag}: {value}\n" for tag, value in values.items() if value).encode()
            )
        listed = (f"{sha256_of(self.folder / name)}  {name}\n" for name in (*tags, MANIFEST))
        self.open_text("tagmanifest-sha256.txt").writelines(listed)
