#pragma once

#include <isa-l/crc.h>

#include <cstdint>
#include <string_view>

namespace opscope {

/// Returns the CRC-32 of the bytes that gave `checksum`, followed by `bytes`. That of no bytes is 0.
inline std::uint32_t extendChecksum(std::uint32_t checksum, std::string_view bytes)
{
    return crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

} // namespace opscope
