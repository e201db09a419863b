"""VLFeat's dense SIFT through ctypes, as an oracle (Debian: libvlfeat-dev)."""

import ctypes
import ctypes.util

import numpy as np


class _Filter(ctypes.Structure):
    """The start of VlDsiftFilter. Its accessors are inline, so the library does not export them."""

    _fields_ = (
        ("size_steps_bounds_and_geometry", ctypes.c_int * 13),
        ("flat_window", ctypes.c_int),
        ("window_size", ctypes.c_double),
        ("frames", ctypes.c_int),
        ("dimensions", ctypes.c_int),
        ("keypoints", ctypes.c_void_p),
        ("descriptors", ctypes.POINTER(ctypes.c_float)),
    )


def load_vlfeat():
    """A function from a grey picture and a step to (n, 128) descriptors, or None."""
    name = ctypes.util.find_library("vl")
    if name is None:
        return None
    library = ctypes.CDLL(name)
    library.vl_dsift_new_basic.restype = ctypes.POINTER(_Filter)

    def dense_sift(grey, step):
        pixels = np.ascontiguousarray(grey, np.float32)
        sift = library.vl_dsift_new_basic(grey.shape[1], grey.shape[0], step, 4)
        try:
            sift.contents.flat_window = 1
            library.vl_dsift_process(sift, pixels.ctypes.data_as(ctypes.c_void_p))
            shape = (sift.contents.frames, sift.contents.dimensions)
            return np.ctypeslib.as_array(sift.contents.descriptors, shape).copy()
        finally:
            library.vl_dsift_delete(sift)

    return dense_sift
