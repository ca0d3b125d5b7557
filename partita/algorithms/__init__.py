"""The mathematics: arrays in, arrays out."""

import numpy as np

# glibc returns freed memory to the system, to be faulted in again, unless it has once freed a block
# of about that size, up to 32 MiB: see M_MMAP_THRESHOLD in mallopt(3). No page is touched here.
np.empty(31 << 20, np.uint8)
