#pragma once

#include "base/errors.h"
#include "base/input_limits.h"
#include "readers/bytes/input_stream.h"

#include <array>

namespace opscope {

/// Reports that a limit on unpacking was passed. It refuses the whole stored file, whichever member passed the limit.
struct ExpansionError : FileError {
    using FileError::FileError;
};

/// Holds all layers of one stored file to the limits on unpacking, so that nesting cannot multiply them.
class Expansion {
public:
    /// `stored` gives the bytes beneath all layers, and must outlive this object.
    explicit Expansion(const InputStream& stored) : m_stored(stored) {}

    /// Returns a source that gives the bytes of `unpacked` and counts them against the limits. `layersAround` is the
    /// number of other layers around that one. Both this call and reading from the result throw `ExpansionError`.
    std::unique_ptr<ByteSource> limited(std::unique_ptr<ByteSource> unpacked, std::size_t layersAround);

private:
    class Counted;

    const InputStream& m_stored;
    std::array<std::uint64_t, limits::kPackingLayers> m_bytesOfLayer{};
};

} // namespace opscope
