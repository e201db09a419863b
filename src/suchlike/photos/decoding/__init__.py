"""From a file to upright sRGB pixels, in processes that can be killed."""
