# Jostle's objects, and the flags that they need beyond Jailhouse's own.
jostle-folders := port common common/* drivers bsp/arch bsp/common bsp/drivers
jostle-c := $(wildcard $(patsubst %,$(src)/jostle/%/*.c,$(jostle-folders))) \
	$(patsubst %,$(src)/jostle/bsp/lib/%.c,crc32 format)
jostle-objects := $(jostle-c:$(src)/%.c=%.o)

# Jailhouse has a uart_write() too.
jostle-flags := -I$(src)/jostle -I$(src)/jostle/arch \
	-I$(src)/jostle/bsp -I$(src)/jostle/bsp/arch -Duart_write=jostle_uart_write \
	-isystem $(shell $(CC) -print-file-name=include) -mno-outline-atomics \
	-Wno-missing-field-initializers
$(foreach object,$(jostle-objects),$(eval CFLAGS_$(object) := $(jostle-flags)))
AFLAGS_jostle/arch/try_read.o := -DLEVEL=2 -I$(src)/jostle/bsp/arch

lib-y += $(jostle-objects) jostle/arch/host_switch.o jostle/arch/try_read.o
