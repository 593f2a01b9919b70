"""Pictures that libvips has cut into tiles, and streams that FFmpeg has cut into segments."""

import av
import numpy
import pyvips
from PIL import Image

from tests.support.site import Reply


def chart(width=700, height=531):
    """Smooth, and different everywhere, so that a tile out of place shows."""
    y, x = numpy.mgrid[:height, :width]
    return numpy.dstack([x * 255 // width, y * 255 // height, 127 + 120 * numpy.sin(x / 9 + y / 13)]).astype("uint8")


def difference(path, pixels):
    with Image.open(path) as picture:
        return numpy.abs(numpy.asarray(picture.convert("RGB"), dtype=int) - pixels).mean()


def tile(folder, name, pixels, **options):
    pyvips.Image.new_from_array(pixels, interpretation="srgb").dzsave(str(folder / name), **options)


def segment(playlist, kinds=("video", "audio"), seconds=3, **options):
    with av.open(str(playlist), "w", "hls", options={"hls_time": "1", "hls_playlist_type": "vod", **options}) as output:
        streams = {}
        if "video" in kinds:
            streams["video"] = output.add_stream("libx264", rate=10, width=64, height=48, options={"g": "10"})
        if "audio" in kinds:
            streams["audio"] = output.add_stream("aac", rate=8000, layout="mono")
        for number in range(seconds * 10):
            frames = {
                "video": av.VideoFrame.from_ndarray(numpy.full((48, 64, 3), number, "uint8"), format="rgb24"),
                "audio": av.AudioFrame.from_ndarray(numpy.zeros((1, 800), "float32"), format="fltp", layout="mono"),
            }
            frames["video"].pts, frames["audio"].pts, frames["audio"].sample_rate = number, number * 800, 8000
            for kind, stream in streams.items():
                output.mux(stream.encode(frames[kind]))
        for stream in streams.values():
            output.mux(stream.encode())


def played(path):
    """The kinds of its streams, its length in seconds, and the number of its pictures."""
    with av.open(str(path)) as film:
        frames = sum(1 for _ in film.decode(video=0)) if film.streams.video else 0
        return [stream.type for stream in film.streams], round(film.duration / av.time_base), frames


def served(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {f"/{path.relative_to(folder)}": Reply(path.read_bytes(), 200, "application/octet-stream") for path in files}
