# Jostle's objects, for a config that holds this file. Other configs get none of the patch.
jostle_dir := $(core_dir)/jostle
jostle_out := $(build_dir)/src/core/jostle

# Bao has its own GIC driver and memcpy().
jostle_unused := bsp/drivers/gic.c bsp/lib/memory.c
jostle_sources := $(patsubst $(jostle_dir)/%,%,$(wildcard $(jostle_dir)/*/*.c $(jostle_dir)/bsp/*/*.c \
    $(jostle_dir)/common/*/*.c))
jostle_shared := $(filter-out $(jostle_unused) port/%,$(jostle_sources)) \
    arch/host_switch.S arch/try_read.S

core-objs-y += $(patsubst %,jostle/%.o,$(basename $(jostle_shared) $(filter port/%,$(jostle_sources))))
override CPPFLAGS += -DJOSTLE -idirafter $(jostle_dir) -idirafter $(jostle_dir)/bsp

# Only port/ sees Bao's headers, some of which have the names of ours. The rest is GNU C.
$(foreach name,$(basename $(jostle_shared)),$(jostle_out)/$(name).o $(jostle_out)/$(name).d): \
    private override CFLAGS = $(arch-cflags) $(platform-cflags) -O2 -std=gnu11 -ffreestanding \
    -fno-pie -fno-stack-protector -fno-asynchronous-unwind-tables -mno-outline-atomics \
    -Wall -Wextra -Werror -Wno-missing-field-initializers -DLEVEL=2 -Duart_init=jostle_uart_init \
    -I$(jostle_dir) -I$(jostle_dir)/arch -I$(jostle_dir)/bsp -I$(jostle_dir)/bsp/arch \
    -I$(config_dir)/inc
