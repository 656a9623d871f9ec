# From jostle.xsa to fsbl.elf and pmufw.elf, in the xsct of Vitis 2023.2 and earlier.
# hsi needs no IDE workspace.

proc read_file {path} {
    set file [open $path]
    set text [read $file]
    close $file
    return $text
}

# Each option is NAME or NAME=VALUE.
proc define {header options} {
    set text [read_file $header]
    if {[string first ENABLE_EM $text] < 0} {
        error "$header has no option ENABLE_EM in this Vitis; use a release that docs/guides/flashing.md names"
    }
    set file [open $header w]
    foreach option $options {
        puts $file "#define [string map {= { }} $option]"
    }
    puts -nonewline $file $text
    close $file
}

proc build_application {hardware name processor} {
    inform note "Building $name.elf"
    file delete -force $name
    hsi generate_app -hw $hardware -os standalone -proc $processor -app zynqmp_$name \
        -sw $name -dir $name
    if {$name eq "pmufw"} {
        define pmufw/xpfw_config.h [read_file pmufw_options.txt]
    }
    exec make -C $name >@ stdout 2>@ stdout
    file copy -force $name/executable.elf $name.elf
}

set hardware [hsi open_hw_design jostle.xsa]
build_application $hardware fsbl psu_cortexa53_0
build_application $hardware pmufw psu_pmu_0
hsi close_hw_design $hardware
