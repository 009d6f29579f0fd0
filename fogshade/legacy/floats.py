"""32-bit floats, as the old APIs hold them."""

import struct


def float_bits(value: float) -> int:
    """The DWORD that holds a float: *(DWORD *)&value."""
    return struct.unpack("<I", struct.pack("<f", value))[0]


def bits_float(dword: int) -> float:
    """The float that a DWORD holds: *(float *)&dword."""
    return struct.unpack("<f", struct.pack("<I", dword & 0xFFFFFFFF))[0]


def shortest(value: float) -> float:
    """The shortest decimal that is the same 32-bit float: 0.4, for 0.4000000059604645."""
    if 1e-37 < abs(value) < 1e38:  # a subnormal's short form is far from its value
        bits = float_bits(value)
        for digits in (6, 7, 8, 9):
            if float_bits(short := float(f"{value:.{digits}g}")) == bits:
                return short
    return float(value)
