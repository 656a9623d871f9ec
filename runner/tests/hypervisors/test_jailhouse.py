"""What needs no Jailhouse: the generated files, the root cell's packing, and the refusals."""

import re
import struct
import subprocess
from dataclasses import replace

import pytest

from jostle.build.elf import read_program
from jostle.build.patch import built_in_patches
from jostle.engine.request import Choices, request_experiment
from jostle.model.board_values import MIB
from jostle.model.memory_map import GUEST_RAM
from jostle.platforms.zynqmp.hypervisors.jailhouse import configs
from jostle.platforms.zynqmp.hypervisors.jailhouse.root import Checkout, pack_root
from jostle.workflows.flash.payload import choose_payload
from jostle.workflows.patch import generated_files
from jostle_analysis.errors import InputError

CHOICES = Choices(hypervisor="jailhouse")


def board_of(name="zcu104", *overrides):
    return choose_payload(None, replace(CHOICES, board=name, overrides=overrides)).board


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.mark.parametrize("name", ["zcu104", "zcu102"])
def test_each_cell_has_a_core_and_ram_of_its_own(name):
    root, *cells = configs.cell_configs(board_of(name))
    assert (root.cores, [cell.cores for cell in cells]) == (0b1111, [1, 2, 4])
    ram = [(cell.regions[0].physical, cell.regions[0].seen_at) for cell in cells]
    assert ram == [(0x1000_0000, GUEST_RAM), (0x2000_0000, GUEST_RAM), (0x3000_0000, GUEST_RAM)]
    assert (root.regions[0].physical, root.regions[0].size) == (0x4000_0000, 256 * MIB)
    assert ["WRITE" in cell.regions[1].access for cell in cells] == [True, False, False]


def test_the_layout_changes_the_generated_files_and_colours_do_not():
    usual = generated_files("jailhouse", Choices(), None)
    assert {f"configs/arm64/jostle-{cell}.c" for cell in ("root", 0, 1, 2)} < set(usual)
    assert generated_files("jailhouse", Choices(board="zcu104"), "colouring") == usual
    smaller = Choices(overrides=["board.memory.partition_size=128MiB"])
    others = (
        generated_files("jailhouse", smaller, None),
        generated_files("jailhouse", Choices(board="qemu-virt"), None),
    )
    marks = {re.search(configs.MARK, str(files).encode())[0] for files in (usual, *others)}
    assert len(marks) == 3


def test_linux_keeps_a_core_and_what_needs_it_is_refused():
    (sweep,) = request_experiment("colouring", CHOICES).sweeps
    assert [job.core for job in sweep.points[-1].jobs] == [0, 1, 2]
    with pytest.raises(InputError, match=r"root cell keeps core 3, so in .*victim\.core"):
        request_experiment("colouring", replace(CHOICES, overrides=["victim.core=3"]))


def test_the_carried_sources_need_only_what_the_port_defines(tmp_path):
    """The port itself needs Jailhouse's headers. The rest is compiled with its strict warnings."""
    generated = {
        name: text.encode() for name, text in generated_files("jailhouse", Choices(), None).items()
    }
    for name, content in (built_in_patches()["jailhouse"].new_files() | generated).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    folder, compiler = tmp_path / "hypervisor/arch/arm64", "aarch64-linux-gnu-gcc"
    show = "--eval=show: ; @echo $(jostle-flags) $(jostle-c)"
    words = output_of("make", "-sfjostle/objects.mk", "src=.", f"CC={compiler}", show, cwd=folder)
    ours = [word for word in words.split() if "/port/" not in word]
    warnings = "-Werror -Wall -Wextra -Wshadow -Wundef -Wmissing-prototypes -Wredundant-decls"
    flags = f"-r -nostdlib -nostdinc -ffreestanding -march=armv8-a+nofp -DLEVEL=2 {warnings}"
    assembly = re.findall(r"jostle/arch/\w+(?=\.o\s)", (folder / "jostle/objects.mk").read_text())
    ours += {f"{name}.S" for name in assembly}
    output_of(compiler, *flags.split(), *ours, "-oall.o", cwd=folder)

    needed = output_of("aarch64-linux-gnu-nm", "-uj", "all.o", cwd=folder).split()
    port = "".join(path.read_text() for path in (folder / "jostle/port").glob("*.c"))
    defined = re.findall(r"^\w.*\b(port_\w+)\(", port, re.MULTILINE)
    assert set(needed) - set(defined) <= {"memcpy", "memset"}


def test_the_root_cell_is_packed_as_linux_expects_it(jailhouse_like):
    image = jailhouse_like(board_of())
    elf = pack_root(Checkout(image), board_of())
    program = read_program(elf.read_bytes())
    assert (program.entry, list(program.segments)) == (0x0800_0000, [0x0800_0000, 0x4000_0000])
    ram = program.segments[0x4000_0000]
    assert ram.startswith((image.parents[1] / "Image").read_bytes())

    tree_at, kernel_at = struct.unpack("<QQ", program.segments[program.entry][-16:])
    assert kernel_at == 0x4000_0000
    (image.parent / "tree").write_bytes(ram[tree_at - kernel_at :])

    def number(node, name):
        return int(output_of("fdtget", image.parent / "tree", node, name))

    assert number("/cpus/cpu@3", "reg") == 3
    start, end = (
        number("/chosen", f"linux,initrd-{each}") - kernel_at for each in ("start", "end")
    )
    assert start >= 3 * MIB  # behind what the kernel's header claims
    (image.parent / "archive").write_bytes(ram[start:end])
    output_of("cmake", "-E", "tar", "xf", "archive", cwd=image.parent)
    assert (image.parent / "lib/firmware/jailhouse.bin").read_bytes() == image.read_bytes()
    assert configs.mark_of(board_of()) in (image.parent / "init").read_text()


@pytest.mark.parametrize(
    ("spoilt", "content", "options", "cause"),
    [
        ("hypervisor/jailhouse.bin", b"\x7fELF", [], "is not Jailhouse"),
        ("hypervisor/jailhouse.bin", b"JAILHOUS", [], "lacks Jostle's patch"),
        ("Image", b"\x1f\x8b" * 64, [], "no arm64 kernel; give one, uncompressed"),
        ("busybox", None, [], "busybox, which is missing; copy a static BusyBox"),
        ("configs/arm64/jostle-2.cell", None, [], "build the whole checkout"),
        (None, None, ["--set=board.memory.partition_size=128MiB"], "made for another layout"),
        (None, None, ["--on=virtual"], "use --on qemu"),
        (None, None, ["--on=hardware", "--port=loop://", "--set=victim.guest=freertos-r5"], "R5"),
    ],
)
def test_what_cannot_run_is_refused(
    jostle, jailhouse_like, tmp_path, spoilt, content, options, cause
):
    image = jailhouse_like(board_of())
    if spoilt:
        (image.parents[1] / spoilt).unlink()
    if content:
        (image.parents[1] / spoilt).write_bytes(content)
    (tmp_path / "idle.toml").write_text('victim.kind = "idle"')
    host = "--hypervisor=jailhouse", "--hypervisor-image", image
    assert cause in jostle("run", "idle.toml", "--on=qemu", *host, *options, status=2)
    assert not (tmp_path / "results").exists()
