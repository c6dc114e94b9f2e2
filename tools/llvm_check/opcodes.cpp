// Prints, for each AMDGPU opcode that LLVM's assembler can make, how to write it in LLVM's machine IR.
//
// The passes know an instruction by its pseudo-opcode, whose name and operands can differ from the assembler's. A line
// is the assembler's name, a tab, and a template in which {N} stands for the assembler's operand N.

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

// Generated tables of the AMDGPU target, whose headers are not installed.
extern "C" void LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTargetMC();
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
int getMCOpcode(uint16_t pseudo, unsigned family);
int16_t getNamedOperandIdx(uint16_t opcode, OpName name);
OpName getOperandIdxName(uint16_t opcode, int16_t index);
} // namespace llvm::AMDGPU

using namespace llvm;

// More than there are families of encodings.
constexpr unsigned FAMILIES = 32;

static std::string operand(const MCInstrDesc &real, const MCInstrDesc &pseudo, int index) {
    int source = index;
    if (real.getNumOperands() != pseudo.getNumOperands())
        source = AMDGPU::getNamedOperandIdx(real.Opcode, AMDGPU::getOperandIdxName(pseudo.Opcode, index));
    if (int tied = pseudo.getOperandConstraint(index, MCOI::TIED_TO); tied >= 0)
        return operand(real, pseudo, tied);
    return source < 0 ? "0" : "{" + std::to_string(source) + "}";
}

static std::string form(const MCInstrInfo &info, const MCRegisterInfo &registers, unsigned real, unsigned opcode) {
    const MCInstrDesc &pseudo = info.get(opcode);
    std::string results, sources;
    auto add = [](std::string &list, const std::string &item) { list += (list.empty() ? "" : ", ") + item; };
    for (unsigned index = 0; index < pseudo.getNumOperands(); index++)
        add(index < pseudo.getNumDefs() ? results : sources, operand(info.get(real), pseudo, index));
    for (MCPhysReg reg : pseudo.implicit_defs())
        add(sources, "implicit-def $" + StringRef(registers.getName(reg)).lower());
    for (MCPhysReg reg : pseudo.implicit_uses())
        add(sources, "implicit $" + StringRef(registers.getName(reg)).lower());
    return results + (results.empty() ? "" : " = ") + info.getName(opcode).str() + " " + sources;
}

int main() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    Triple triple("amdgcn--");
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    const MCInstrInfo &info = *target->createMCInstrInfo();
    const MCRegisterInfo &registers = *target->createMCRegInfo(triple);

    auto likeness = [&](unsigned real, unsigned pseudo) {
        StringRef a = info.getName(real), b = info.getName(pseudo);
        return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
    };
    // Image instructions, for one, have no pseudo-opcode and stand for themselves.
    std::vector<unsigned> pseudos(info.getNumOpcodes());
    for (unsigned opcode = 0; opcode < pseudos.size(); opcode++)
        pseudos[opcode] = opcode;
    for (unsigned opcode = 0; opcode < pseudos.size(); opcode++)
        for (unsigned family = 0; family < FAMILIES; family++) {
            unsigned real = AMDGPU::getMCOpcode(opcode, family);
            // Two pseudo-opcodes can share an entry, as the interpolations of GFX10 and GFX11 do.
            if (real >= pseudos.size())
                continue;
            if (pseudos[real] == real || likeness(real, opcode) > likeness(real, pseudos[real]))
                pseudos[real] = opcode;
        }
    for (unsigned real = 0; real < pseudos.size(); real++)
        if (!info.get(real).isPseudo())
            printf("%s\t%s\n", info.getName(real).str().c_str(), form(info, registers, real, pseudos[real]).c_str());
}
