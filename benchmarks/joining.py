"""The time and peak memory of joining a tiled picture: python benchmarks/joining.py [WIDTH HEIGHT]."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyvips
from measuring import measure

from dewdrop.sources.files.join_tiles import join_tiles
from dewdrop.sources.files.tiles import read_pyramid


def join(folder: Path) -> None:
    pyramid = read_pyramid(f"{folder}/map.dzi", (folder / "map.dzi").read_text())
    assert pyramid
    grid = pyramid.levels[0]
    _, blank = join_tiles(grid, [Path(tile.url) for tile in grid.tiles()], False, folder / "whole.jpg")
    assert not blank


def main(width: int = 30_000, height: int = 20_000) -> None:
    with TemporaryDirectory() as folder:
        patch = pyvips.Image.perlin(1000, 1000, cell_size=20, uchar=True)
        patch = patch.bandjoin([patch.rot90(), patch.rot180()]).copy(interpretation="srgb").copy_memory()
        patch.embed(0, 0, width, height, extend="repeat").dzsave(f"{folder}/map", depth="one")
        tiles = len(list(Path(folder).glob("map_files/*/*.jpeg")))
        # With one level, libvips numbers it 0, where Deep Zoom counts up from a single pixel.
        Path(folder, "map_files/0").rename(Path(folder, f"map_files/{(max(width, height) - 1).bit_length()}"))
        cost = measure([sys.executable, __file__, "--join", folder])
        whole = pyvips.Image.new_from_file(f"{folder}/whole.jpg")
        print(f"{whole.width:,} × {whole.height:,} pixels from {tiles:,} tiles: {cost}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--join"]:
        join(Path(sys.argv[2]))
    else:
        main(*map(int, sys.argv[1:]))
