# From jostle.xsa to fsbl.elf and pmufw.elf, in xsct. hsi needs no IDE workspace and no display.

proc define {header symbol} {
    set file [open $header]
    set text [read $file]
    close $file
    if {[string first $symbol $text] < 0} {
        error "$header has no option $symbol in this Vitis; use a release that docs/flashing.md names"
    }
    set file [open $header w]
    puts -nonewline $file "#define $symbol\n$text"
    close $file
}

proc build_application {hardware name processor {options {}}} {
    inform note "Building $name.elf"
    file delete -force $name
    hsi generate_app -hw $hardware -os standalone -proc $processor -app zynqmp_$name \
        -sw $name -dir $name
    foreach {header symbol} $options {
        define $name/$header $symbol
    }
    exec make -C $name >@ stdout 2>@ stdout
    file copy -force $name/executable.elf $name.elf
}

# The watchdog only raises an error in the PMU. The PMU firmware's error manager, which is off
# by default, turns that into a system reset from the moment that the FSBL has finished.
set hardware [hsi open_hw_design jostle.xsa]
build_application $hardware fsbl psu_cortexa53_0
build_application $hardware pmufw psu_pmu_0 {xpfw_config.h ENABLE_EM}
hsi close_hw_design $hardware
