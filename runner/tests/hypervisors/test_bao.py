"""What can be checked without Bao. The images here are native mode, with a banner behind it."""

import re
import subprocess

import pytest

from jostle.base.sources import ROOT
from jostle.build.elf import read_program
from jostle.build.patch import built_in_patches
from jostle.engine.request import Choices
from jostle.platforms.zynqmp.firmware import build_firmware
from jostle.workflows.flash.payload import read_flash_target
from jostle.workflows.patch import generated_files
from jostle_analysis.errors import InputError


def banner(*overrides, board="zcu104"):
    header = generated_files("bao", Choices(board, overrides), None)["configs/jostle/inc/layout.h"]
    return re.search(r'JOSTLE_BANNER "(.*)"', header)[1].encode()


@pytest.fixture
def image(tmp_path):
    def write(content):
        (tmp_path / "bao.bin").write_bytes(content)
        return "--hypervisor=bao", f"--hypervisor-image={tmp_path / 'bao.bin'}"

    return write


@pytest.mark.smoke
def test_the_config_follows_the_board():
    changes = "board.cpu.cores=2", "board.memory.partition_size=64MiB", "board.memory.host=0x400000"
    files = generated_files("bao", Choices(overrides=changes), None)
    config = files["configs/jostle/config.c"]
    assert re.findall(r"size = (\w+), .place_phys = true, .phys = (\w+)", config) == [
        ("0x4000000", "0x10000000"),
        ("0x4000000", "0x14000000"),
    ]
    assert re.findall(r"cpu_affinity = 1U << (\d)", config) == ["0", "1"]
    assert re.findall(r"LOADED\(0x60000000, (\w+)", config) == ["0x600000", "0x780000"]
    assert ".gicd_addr = 0x8000000" in files["configs/jostle-qemu-virt/config.c"]


def test_one_build_serves_every_experiment_of_a_board():
    for experiment in "colouring", "smmu-latency":
        assert generated_files("bao", Choices(), experiment) == generated_files(
            "bao", Choices(), None
        )


def test_an_experiment_with_a_clash_gets_no_config():
    with pytest.raises(InputError, match="interrupt 175 is given to both"):
        generated_files(
            "bao", Choices(overrides=["board.masters.hp3.interrupt=175"]), "smmu-latency"
        )


def test_the_shared_files_need_nothing_that_the_patch_lacks(tmp_path):
    patch = built_in_patches()["bao"]
    generated = {
        name: text.encode() for name, text in generated_files("bao", Choices(), None).items()
    }
    for name, content in (patch.new_files() | generated).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    ours = tmp_path / "src/core/jostle"
    unused = re.search("jostle_unused := (.*)", (patch.folder / "objects.mk").read_text())[1]
    sources = {*ours.glob("*/*.[cS]"), *ours.glob("bsp/*/*.c"), *ours.glob("common/*/*.c")}
    sources -= {*ours.glob("port/*"), *map(ours.joinpath, unused.split())}
    flags = "-O2", "-r", "-ffreestanding", "-fno-pie", "-mno-outline-atomics", "-DLEVEL=2"
    folders = ours, ours / "arch", ours / "bsp", ours / "bsp/arch", tmp_path / "configs/jostle/inc"
    includes = [f"-I{each}" for each in folders]
    linked = tmp_path / "shared.o"
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *includes, *sources, "-o", linked], check=True)

    needed = subprocess.check_output(["aarch64-linux-gnu-nm", "-uj", linked], text=True).split()
    port = "".join(path.read_text() for path in (ROOT / "hypervisor-patches/bao/port").glob("*.c"))
    given = re.findall(r"^\w+ (port_\w+|gic_raise)\(", port, re.MULTILINE)
    assert set(needed) - {"memcpy", "memset"} == set(given)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"Bao Hypervisor", "is not a Bao with Jostle's patch"),
        (lambda: b"\x7fELF" + banner(), "give the bao.bin"),
        (lambda: banner(board="zcu102"), "was made for zcu102"),
        (lambda: banner("board.memory.partition_size=128MiB"), "was made for another layout"),
    ],
)
def test_a_wrong_image_yields_nothing(jostle, image, tmp_path, content, cause):
    assert cause in jostle("run", "dma-copy", *image(content()), "--out=out", status=2)
    assert not (tmp_path / "out").exists()


def test_the_options_go_together(jostle):
    assert "jostle patch bao DIR" in jostle("run", "dma-copy", "--hypervisor=bao", status=2)
    assert "add --hypervisor" in jostle("run", "dma-copy", "--hypervisor-image=x", status=2)
    missing = "--hypervisor=bao", "--hypervisor-image=x"
    assert "x is not a file" in jostle("run", "dma-copy", *missing, status=2)


@pytest.mark.parametrize("on", ["qemu", "virtual"])
def test_the_guest_tells_which_host_really_ran(jostle, image, zcu104, tmp_path, on):
    native = read_program(build_firmware(zcu104).elf.read_bytes()).flat()
    options = *image(native + banner()), f"--on={on}", "--out=out"
    message = jostle("run", "dma-copy", *options, set={"victim.samples": 1}, status=1)
    assert "ran under native mode" in message
    assert not (tmp_path / "out/summary.csv").exists()


def test_memguard_on_qemu_asks_for_the_other_config(jostle, image):
    budget = {"memguard.event": "cycles", "memguard.budget": "20%"}
    message = jostle("run", "colouring", "--on=qemu", *image(banner()), set=budget, status=2)
    assert "built for qemu-virt" in message


@pytest.mark.parametrize("board", ["zcu104", "zcu102"])
def test_a_flash_holds_bao_and_a_guest_where_the_config_expects_each(
    jostle, image, tmp_path, board
):
    content = banner(board=board)
    (tmp_path / "tftp").mkdir()
    jostle("flash", "--tftp=tftp", "--board", board, *image(content))
    memory = (tmp_path / "tftp/jostle.bin").read_bytes()
    assert memory.startswith(content)

    described = read_flash_target(board, ()).board
    guest = read_program(build_firmware(described).as_flashed().guest_elf.read_bytes()).flat()
    config = generated_files("bao", Choices(board), None)["configs/jostle/config.c"]
    addresses = [int(each, 16) for each in re.findall(r"LOADED\(\w+, (\w+)", config)]
    assert len(addresses) == described.cpu.cores
    for address in addresses:
        assert memory[address - described.memory.host :].startswith(guest)
