"""What the playlists of HTTP Live Streaming say (RFC 8216)."""

from typing import Any, NamedTuple

from dewdrop.model import FileRole, Problem, Reason, RecordFile
from dewdrop.urls import resolve

MAX_SEGMENTS = 100_000  # Over two days, at two seconds each.


class Segment(NamedTuple):
    url: str
    start: int = 0
    length: int | None = None
    """None for all of the file. One that is cut into ranges is fetched once, whole."""


class MasterPlaylist(NamedTuple):
    tracks: list[str]
    """The playlists of the best variant and of its sound."""
    subtitles: list[RecordFile]


class MediaPlaylist(NamedTuple):
    segments: list[Segment]
    problem: Problem | None = None


def read_hls(url: str, text: str) -> MasterPlaylist | MediaPlaylist | None:
    """None for any other text, such as an M3U list of whole recordings."""
    if not text.lstrip().startswith("#EXTM3U") or "#EXT-X-" not in text:
        return None
    import m3u8

    try:
        playlist = m3u8.loads(text)
        return _master(url, playlist) if playlist.playlists else _media(url, playlist)
    except (ValueError, KeyError, TypeError, IndexError):
        return MediaPlaylist([], Problem(Reason.UNREADABLE, "the stream's playlist is damaged"))


def _address(url: str, reference: str | None) -> str:
    if not reference or not (address := resolve(url, reference)):
        raise ValueError("a part has no web address")
    return address


def _master(url: str, playlist: Any) -> MasterPlaylist:
    best = max(playlist.playlists, key=lambda one: (one.stream_info.bandwidth or 0, one.stream_info.resolution or ()))
    renditions = [one for one in playlist.media if one.uri]
    sound = [one for one in renditions if one.type == "AUDIO" and one.group_id == best.stream_info.audio]
    sound.sort(key=lambda one: one.default != "YES")
    subtitles = [
        RecordFile(
            _address(url, one.uri), FileRole.CAPTIONS, "text/vtt", label=one.name or "", language=one.language or ""
        )
        for one in renditions
        if one.type == "SUBTITLES" and best.stream_info.subtitles in (None, one.group_id)
    ]
    return MasterPlaylist(list(dict.fromkeys(_address(url, one.uri) for one in (best, *sound))), subtitles)


def _segment(url: str, part: Any, next_byte: int) -> Segment:
    if not part.byterange:
        return Segment(_address(url, part.uri))
    length, _, start = part.byterange.partition("@")
    return Segment(_address(url, part.uri), int(start or next_byte), int(length))


def _media(url: str, playlist: Any) -> MediaPlaylist:
    if any(key and key.method != "NONE" for key in playlist.keys):
        return MediaPlaylist([], Problem(Reason.STREAM, "it is encrypted"))
    if not playlist.is_endlist and (playlist.playlist_type or "").lower() != "vod":
        return MediaPlaylist([], Problem(Reason.STREAM, "it is live"))
    if len(playlist.segments) > MAX_SEGMENTS:
        return MediaPlaylist([], Problem(Reason.TOO_MANY_PARTS, f"over {MAX_SEGMENTS:,} segments"))
    segments: list[Segment] = []
    header, next_byte = None, 0
    for part in playlist.segments:
        if part.init_section and (stated := _segment(url, part.init_section, 0)) != header:
            segments.append(header := stated)
        segments.append(segment := _segment(url, part, next_byte))
        next_byte = segment.start + (segment.length or 0)
    return MediaPlaylist(segments, None if segments else Problem(Reason.BROKEN, "the stream is empty"))
