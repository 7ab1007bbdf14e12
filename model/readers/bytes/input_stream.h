#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace opscope {

class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Reads the next bytes into `into`, and returns how many it wrote, which is 0 only at the end. Throws `FileError`
    /// or `Cancelled`.
    virtual std::size_t read(char* into, std::size_t capacity) = 0;
    /// Returns the path of the ordinary file that holds exactly these bytes. It is empty if there is no such file.
    virtual std::string pathOnDisk() const { return {}; }
    /// Says whether `readAt` works. An ordinary file can be read at any offset, without moving on.
    virtual bool canReadAt() const { return false; }
    virtual std::size_t readAt(std::int64_t /*offset*/, char* /*into*/, std::size_t /*capacity*/) { return 0; }
};

/// Adds look-ahead to a source. Memory grows with the bytes that arrive, never with a length that the input claims.
class InputStream : public ByteSource {
public:
    static constexpr std::size_t kMostPeekedAt = std::size_t{64} << 10;

    explicit InputStream(std::unique_ptr<ByteSource> source) : m_source(std::move(source)) {}

    /// Returns the next `count` bytes, or all that are left, without consuming them. The view lasts until the next
    /// `peek` or `read`.
    std::string_view peek(std::size_t count);
    /// Returns `count` bytes at an offset that is still to come, or fewer at the end. `count` may be `kMostPeekedAt` at
    /// most. The bytes on the way are held in memory unless the source is an ordinary file. The view lasts until the
    /// next call of any member function.
    std::string_view peekAt(std::int64_t offset, std::size_t count);
    /// Passes over bytes that `peek` has shown.
    void skip(std::size_t count);
    std::size_t read(char* into, std::size_t capacity) override;
    /// Undoes the reading of `bytes`, which must be the last that were read.
    void putBack(std::string_view bytes);
    /// Passes over all bytes before `offset`, or over as many as there are.
    void skipTo(std::int64_t offset);
    /// Passes over all that is left.
    void skipToEnd();
    std::string pathOnDisk() const override { return m_source->pathOnDisk(); }
    /// Returns how many bytes have been skipped or read.
    std::int64_t offset() const { return m_offset; }

private:
    struct Free {
        void operator()(char* bytes) const { std::free(bytes); }
    };

    void grow(std::size_t capacity);
    void makeRoom(std::size_t wanted);

    std::unique_ptr<ByteSource> m_source;
    /// The buffer comes from malloc, because realloc grows a large block without copying it.
    std::unique_ptr<char, Free> m_buffer;
    std::size_t m_capacity = 0;
    std::size_t m_first = 0;
    std::size_t m_last = 0;
    std::int64_t m_offset = 0;
    bool m_ended = false;
    /// Holds the bytes that `peekAt` read last, which start at `m_aheadOffset`.
    std::string m_ahead;
    std::int64_t m_aheadOffset = 0;
};

} // namespace opscope
