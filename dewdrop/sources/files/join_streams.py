"""Joins a stream's segments into one file. Sound and pictures are copied, never encoded again."""

import heapq
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dewdrop.sources.files.hls import Segment

CHUNK = 1 << 20
MAX_JUMP = 10  # Seconds. A longer step in a track's clock is a splice, as FFmpeg too takes it.
# FFmpeg would follow a segment that is itself a playlist, to any file or host.
_ONLY_SEGMENTS = {"format_whitelist": "mpegts,mov,aac,mp3,ac3,eac3", "protocol_whitelist": "file"}

Track = Sequence[tuple[Segment, Path]]


def join_stream(tracks: Sequence[Track], target: Path, library: Path) -> str:
    """Returns the media type. Raises ValueError if the tracks cannot be made one. PyAV is in the folder `library`."""
    if str(library) not in sys.path:
        sys.path.append(str(library))
    import av

    with TemporaryDirectory(dir=target.parent, prefix="joining-") as scratch:
        joined = [_concatenate(track, Path(scratch, str(number))) for number, track in enumerate(tracks)]
        with joined[0].open("rb") as file:
            opening = file.read(16)
        if b"WEBVTT" in opening:
            target.write_text(_subtitles(tracks[0]), encoding="utf-8")
            return "text/vtt"
        try:
            return _remux(joined, target)
        except (av.FFmpegError, ValueError) as error:
            if len(joined) > 1:
                raise ValueError("its sound and pictures could not be put together") from error
        # MP4 cannot hold every old codec. Segments end to end are a file that desktop players open.
        joined[0].replace(target)
        return "video/mp4" if opening[4:8] == b"ftyp" else "video/mp2t"


def _concatenate(track: Track, target: Path) -> Path:
    with target.open("wb") as whole:
        for segment, path in track:
            left = path.stat().st_size if segment.length is None else segment.length
            with path.open("rb") as part:
                part.seek(segment.start)
                while left > 0:
                    if not (data := part.read(min(left, CHUNK))):
                        raise ValueError("a segment is shorter than its playlist says")
                    left -= whole.write(data)
    return target


def _subtitles(track: Track) -> str:
    """Each segment has a header, and a cue that spans two is in both."""
    texts = (path.read_text(encoding="utf-8-sig", errors="replace") for path in dict.fromkeys(one for _, one in track))
    blocks = (block.strip() for text in texts for block in re.split(r"\n{2,}", text))
    return "\n\n".join(["WEBVTT", *dict.fromkeys(one for one in blocks if one and not one.startswith("WEBVTT"))]) + "\n"


def _remux(paths: Sequence[Path], target: Path) -> str:
    import av

    with ExitStack() as files:
        sources = [files.enter_context(av.open(str(path), options=_ONLY_SEGMENTS)) for path in paths]
        output = files.enter_context(av.open(str(target), "w", "mp4", options={"movflags": "+faststart"}))
        copies = [
            {one.index: output.add_stream_from_template(one) for one in (*source.streams.video, *source.streams.audio)}
            for source in sources
        ]
        if not all(copies):
            raise ValueError("a track has neither sound nor pictures")
        # Tracks share a clock, but for bare sound, which has none and starts at zero.
        starts = [Fraction(source.start_time or 0, av.time_base) for source in sources]
        first = min(filter(None, starts), default=Fraction(0)) if all(starts) else None
        packets = [
            _packets(source, streams, start if first is None else first)
            for source, streams, start in zip(sources, copies, starts, strict=True)
        ]
        for _, packet in heapq.merge(*packets, key=lambda timed: timed[0]):
            output.mux(packet)
        return "video/mp4" if any(source.streams.video for source in sources) else "audio/mp4"


def _packets(source: Any, copies: dict[int, Any], start: Fraction) -> Iterator[tuple[Fraction, Any]]:
    """Each with its time, on a clock that starts at zero and runs on through any splice."""
    shifts: dict[int, int] = {}
    last: dict[int, tuple[int, int]] = {}
    for packet in source.demux():
        index, unit = packet.stream.index, packet.time_base
        if index not in copies or packet.dts is None:
            continue
        moment = packet.dts + shifts.setdefault(index, -int(start / unit))
        if index in last and not 0 < (moment - last[index][0]) * unit < MAX_JUMP:
            moment = sum(last[index])
            shifts[index] = moment - packet.dts
        packet.pts = moment + (0 if packet.pts is None else packet.pts - packet.dts)
        packet.dts, packet.stream, last[index] = moment, copies[index], (moment, packet.duration or 1)
        yield moment * unit, packet
