# SPDX-License-Identifier: GPL-2.0
# Read in the staging tree under build/, where stock rxe lies beside our files.

subdir-ccflags-y += -I$(src)/include

obj-m += drivers/rxe/ drivers/cc/ drivers/switch/
