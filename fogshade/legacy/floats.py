"""32-bit floats, as the old APIs hold them."""

import struct

_FLOAT, _DWORD = struct.Struct("<f"), struct.Struct("<I")


def rounded(value: float) -> float:
    return _FLOAT.unpack(_FLOAT.pack(value))[0]


def float_bits(value: float) -> int:
    """The DWORD that holds a float: *(DWORD *)&value."""
    return _DWORD.unpack(_FLOAT.pack(value))[0]


def bits_float(dword: int) -> float:
    """The float that a DWORD holds: *(float *)&dword."""
    return _FLOAT.unpack(_DWORD.pack(dword & 0xFFFFFFFF))[0]


def shortest(value: float) -> float:
    """The shortest decimal that is the same 32-bit float: 0.4, for 0.4000000059604645."""
    if 1e-37 < abs(value) < 1e38:  # a subnormal's short form is far from its value
        bits, value = _FLOAT.pack(value), rounded(value)
        for digits in (6, 7, 8, 9):
            if _FLOAT.pack(short := float(f"{value:.{digits}g}")) == bits:
                return short
    return float(value)
