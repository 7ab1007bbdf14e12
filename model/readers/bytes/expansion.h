#pragma once

#include "base/errors.h"
#include "base/input_limits.h"
#include "readers/bytes/input_stream.h"

#include <array>

namespace opscope {

/// It refuses the whole of a stored file, whichever of its members passed the limit.
struct ExpansionError : FileError {
    using FileError::FileError;
};

/// Holds all layers of one stored file to the limits on unpacking, so that nesting cannot multiply them.
class Expansion {
public:
    /// `stored` is the bytes beneath all layers, and must outlive it.
    explicit Expansion(const InputStream& stored) : m_stored(stored) {}

    /// Gives the bytes of `unpacked`, which has `layersAround` other layers around it. Both this and reading from the
    /// result throw `ExpansionError`.
    std::unique_ptr<ByteSource> limited(std::unique_ptr<ByteSource> unpacked, std::size_t layersAround);

private:
    class Counted;

    const InputStream& m_stored;
    std::array<std::uint64_t, limits::kPackingLayers> m_bytesOfLayer{};
};

} // namespace opscope
