// An adapter for oscpack: c++ oscpack.cpp -loscpack -o adapter && ose-verify grade -- ./adapter
#include <oscpack/osc/OscOutboundPacketStream.h>
#include <oscpack/osc/OscReceivedElements.h>
#include <sys/mman.h>

#include <cstring>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

const size_t ROOM = 1 << 17; // No packet is longer.

static std::string hex(const void *bytes, size_t len)
{
    std::string digits;
    for (unsigned char byte : std::string(static_cast<const char *>(bytes), len))
        digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    return digits;
}

static std::string hex(const char *text) { return hex(text, strlen(text)); }

static std::string hex(uint64_t number, int digits)
{
    std::ostringstream out;
    out << std::hex << std::setfill('0') << std::setw(digits) << number;
    return out.str();
}

static std::string from_hex(const std::string &digits)
{
    std::string bytes;
    for (size_t i = 0; i < digits.size(); i += 2) bytes += char(std::stoi(digits.substr(i, 2), nullptr, 16));
    return bytes;
}

static void put(std::ostream &out, const osc::ReceivedMessage &message)
{
    out << " a:" << hex(message.AddressPattern()) << std::setprecision(17);
    for (auto arg = message.ArgumentsBegin(); arg != message.ArgumentsEnd(); ++arg) {
        const void *blob;
        osc::osc_bundle_element_size_t len;
        out << ' ' << arg->TypeTag();
        switch (arg->TypeTag()) {
        case 'i': out << ':' << arg->AsInt32(); break;
        case 'h': out << ':' << arg->AsInt64(); break;
        case 'f': out << ':' << arg->AsFloat(); break;
        case 'd': out << ':' << arg->AsDouble(); break;
        case 'c': out << ':' << int(arg->AsChar()); break;
        case 't': out << ':' << hex(arg->AsTimeTag(), 16); break;
        case 'r': out << ':' << hex(arg->AsRgbaColor(), 8); break;
        case 'm': out << ':' << hex(arg->AsMidiMessage(), 8); break;
        case 's': out << ':' << hex(arg->AsString()); break;
        case 'S': out << ':' << hex(arg->AsSymbol()); break;
        case 'b': arg->AsBlob(blob, len), out << ':' << hex(blob, len); break;
        }
    }
}

// A packet, or an element of a bundle.
template <class Element> static void put_element(std::ostream &out, const Element &element)
{
    if (!element.IsBundle()) return put(out, osc::ReceivedMessage(element));
    osc::ReceivedBundle bundle(element);
    out << " {:" << hex(bundle.TimeTag(), 16);
    for (auto inner = bundle.ElementsBegin(); inner != bundle.ElementsEnd(); ++inner) put_element(out, *inner);
    out << " }";
}

// The packet ends where an unreadable page starts, so a read past its end is a crash.
static std::string decode(char *guard, const std::string &bytes)
{
    std::ostringstream out;
    char *packet = guard - bytes.size();
    bytes.copy(packet, bytes.size());
    put_element(out, osc::ReceivedPacket(packet, bytes.size()));
    return out.str();
}

static std::string encode(std::istream &words)
{
    static char buffer[ROOM];
    osc::OutboundPacketStream out(buffer, ROOM);
    for (std::string word; words >> word;) {
        const std::string value = word.size() > 1 ? word.substr(2) : "";
        const std::string bytes = strchr("asSb", word[0]) ? from_hex(value) : "";
        if (strchr("a{}", word[0]) && out.IsMessageInProgress()) out << osc::EndMessage;
        switch (word[0]) {
        case '{': out << osc::BeginBundle(std::stoull(value, nullptr, 16)); break;
        case '}': out << osc::EndBundle; break;
        case 'a': out << osc::BeginMessage(bytes.c_str()); break;
        case 'i': out << osc::int32(std::stol(value)); break;
        case 'h': out << osc::int64(std::stoll(value)); break;
        case 'f': out << float(atof(value.c_str())); break;
        case 'd': out << atof(value.c_str()); break;
        case 'c': out << char(std::stoi(value)); break;
        case 't': out << osc::TimeTag(std::stoull(value, nullptr, 16)); break;
        case 'r': out << osc::RgbaColor(std::stoul(value, nullptr, 16)); break;
        case 'm': out << osc::MidiMessage(std::stoul(value, nullptr, 16)); break;
        case 's': out << bytes.c_str(); break;
        case 'S': out << osc::Symbol(bytes.c_str()); break;
        case 'b': out << osc::Blob(bytes.data(), bytes.size()); break;
        case 'T': case 'F': out << (word[0] == 'T'); break;
        case 'N': out << osc::OscNil; break;
        case 'I': out << osc::Infinitum; break;
        case '[': out << osc::BeginArray; break;
        case ']': out << osc::EndArray; break;
        }
    }
    if (out.IsMessageInProgress()) out << osc::EndMessage;
    return " " + hex(out.Data(), out.Size());
}

int main()
{
    char *guard = static_cast<char *>(mmap(nullptr, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + ROOM;
    mprotect(guard, ROOM, PROT_NONE);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string job, digits, answer = "unsupported oscpack neither matches nor frames";
        words >> job;
        try {
            if (job == "decode") words >> digits, answer = "ok" + decode(guard, from_hex(digits));
            if (job == "encode") answer = "ok" + encode(words);
        } catch (const osc::Exception &error) {
            answer = std::string("reject ") + error.what();
        }
        std::cout << answer << std::endl;
    }
}
