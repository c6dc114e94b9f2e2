//! Every operation at every width gives, on every target, code that decodes or an error value.

use crate::rig::{Machine, module};
use wavec::{Compiler, ErrorKind, Options};

const DECLARATIONS: &str = "Capability Int8; Capability Int16; Capability Float16; Capability Float64
    %u8 = TypeInt 8 0; %u16 = TypeInt 16 0; %f16 = TypeFloat 16; %f64 = TypeFloat 64";
const INTEGERS: &[&str] = &["u8", "u16", "u32", "u64"];
const FLOATS: &[&str] = &["f16", "f32", "f64"];

/// Instructions for each name in a list. `%T` is the type, `%x` to `%z` have it, and `%B` is a Boolean of its shape.
const OF_INTEGERS: &[(&str, &str)] = &[
    ("NAME %T %x", "Not SNegate BitCount BitReverse"),
    ("NAME %T %x %y", "IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseAnd BitwiseOr BitwiseXor"),
    ("NAME %T %x %y", "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic"),
    ("NAME %T %x %c %d", "BitFieldUExtract BitFieldSExtract"),
    ("NAME %T %x %y %c %d", "BitFieldInsert"),
    ("CompositeExtract %T (NAME (TypeStruct %T %T) %x %y) 1", "IAddCarry ISubBorrow UMulExtended SMulExtended"),
    ("Select %T (NAME %B %x %y) %y %z", "IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual"),
    ("Select %T (NAME %B %x %y) %y %z", "SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual"),
    ("ExtInst %T %glsl NAME %x", "SAbs SSign FindILsb FindUMsb FindSMsb"),
    ("ExtInst %T %glsl NAME %x %y", "UMin UMax SMin SMax"),
    ("ExtInst %T %glsl NAME %x %y %z", "UClamp SClamp"),
    ("GroupNonUniformNAME %T 3u 0 %x", "IAdd IMul UMin UMax SMin SMax BitwiseAnd BitwiseOr BitwiseXor"),
    ("GroupNonUniformNAME %T 3u 2 %x", "IAdd IMul UMin UMax SMin SMax BitwiseAnd BitwiseOr BitwiseXor"),
];
const OF_FLOATS: &[(&str, &str)] = &[
    ("NAME %T %x", "FNegate QuantizeToF16"),
    ("NAME %T %x %y", "FAdd FSub FMul FDiv FRem FMod"),
    ("Select %T (NAME %B %x) %y %z", "IsNan IsInf"),
    ("Select %T (FOrdNAME %B %x %y) %y %z", "Equal NotEqual LessThan LessThanEqual GreaterThan GreaterThanEqual"),
    ("Select %T (FUnordNAME %B %x %y) %y %z", "Equal NotEqual LessThan LessThanEqual GreaterThan GreaterThanEqual"),
    ("ExtInst %T %glsl NAME %x", "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Normalize"),
    ("ExtInst %T %glsl NAME %x", "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh"),
    ("ExtInst %T %glsl NAME %x", "Exp Log Exp2 Log2 Sqrt InverseSqrt"),
    ("ExtInst %T %glsl NAME %x %y", "Atan2 Pow FMin FMax NMin NMax Step Reflect"),
    ("ExtInst %T %glsl NAME %x %y %z", "FClamp NClamp FMix SmoothStep Fma FaceForward"),
    ("ExtInst %T %glsl NAME %x %words_x", "Ldexp"),
    ("CompositeExtract %T (ExtInst (TypeStruct %T %T) %glsl NAME %x) 0", "ModfStruct"),
    ("CompositeExtract %T (ExtInst (TypeStruct %T %U) %glsl NAME %x) 0", "FrexpStruct"),
    ("GroupNonUniformNAME %T 3u 0 %x", "FAdd FMul FMin FMax"),
    ("GroupNonUniformNAME %T 3u 2 %x", "FAdd FMul FMin FMax"),
];
const OF_BOTH: &[(&str, &str)] = &[
    ("GroupNonUniformNAME %T 3u %x", "BroadcastFirst"),
    ("GroupNonUniformNAME %T 3u %x 1u", "Broadcast QuadBroadcast QuadSwap"),
    ("GroupNonUniformNAME %T 3u %x %d", "Shuffle ShuffleXor ShuffleUp ShuffleDown"),
];

/// Converts `value`, which has `width` components, between two of the scalar types.
fn convert(value: &str, from: &str, to: &str, width: u32, is_signed: bool) -> String {
    let sign = if is_signed { 'S' } else { 'U' };
    let op = match (from.starts_with('f'), to.starts_with('f')) {
        _ if from == to => "CopyObject".into(),
        (true, true) => "FConvert".into(),
        (true, false) => format!("ConvertFTo{sign}"),
        (false, true) => format!("Convert{sign}ToF"),
        (false, false) => format!("{sign}Convert"),
    };
    format!("({op} %{to}{} {value})", if width == 1 { "" } else { "x2" })
}

/// A shader whose result depends on `instruction`, which gives a `result` from operands of the type `operand`.
fn shader(instruction: &str, operand: &str, result: &str, width: u32, is_uniform: bool) -> Vec<u8> {
    let mut text = format!("{DECLARATIONS}\n%boolx2 = TypeVector %bool 2\n");
    text.extend(INTEGERS.iter().chain(FLOATS).map(|ty| format!("%{ty}x2 = TypeVector %{ty} 2\n")));
    let source = if is_uniform { "(GroupNonUniformBroadcastFirst %uvec4 3u %words)" } else { "%words" };
    for (index, name) in ["x", "y", "z"].into_iter().enumerate() {
        text += &match width {
            1 => format!("%words_{name} = CompositeExtract %u32 {source} {index}\n"),
            _ => format!("%words_{name} = VectorShuffle %u32x2 {source} {source} {index} {}\n", index + 1),
        };
        let value = convert(&format!("%words_{name}"), "u32", operand, width, true);
        text += &format!("%{name} = CopyObject %T {value}\n");
    }
    let words = convert(&format!("({instruction})"), result, "u32", width, true);
    text += &match width {
        1 => format!("%result = CopyObject %u32 {words}"),
        _ => format!("%results = VectorShuffle %uvec4 {words} %words 0 1 4 5"),
    };
    let named = |ty: &str| format!("%{ty}{}", if width == 1 { "" } else { "x2" });
    module(&text.replace("%T", &named(operand)).replace("%B", &named("bool")).replace("%U", &named("u32")))
}

/// Each instruction with the types of its operands and of its result.
fn instructions(width: u32) -> Vec<(String, &'static str, &'static str)> {
    let (mut all, types) = (Vec::new(), [INTEGERS, FLOATS].concat());
    for (forms, types) in [(OF_INTEGERS, INTEGERS), (OF_FLOATS, FLOATS), (OF_BOTH, &types)] {
        let named = forms.iter().flat_map(|(form, names)| names.split(' ').map(|name| form.replace("NAME", name)));
        all.extend(named.flat_map(|instruction| types.iter().map(move |&ty| (instruction.clone(), ty, ty))));
    }
    for (&from, &to) in types.iter().flat_map(|from| types.iter().map(move |to| (from, to))) {
        let conversions = [false, true].map(|is_signed| convert("%x", from, to, width, is_signed));
        all.extend(conversions.map(|text| (text[1..text.len() - 1].to_string(), from, to)));
    }
    all
}

/// SPIR-V, GLSL.std.450 or Vulkan allows these only at some widths, so a refusal of the others is right.
fn may_be_refused(instruction: &str, ty: &str) -> bool {
    let has = |names: &str| names.split(' ').any(|name| instruction.contains(name));
    match ty {
        "u32" | "f32" => false,
        "f64" if has("Radians Degrees Sin Cos Tan Asin Acos Atan Exp Log Pow") => true,
        _ => has("BitField BitCount BitReverse Find QuantizeToF16"),
    }
}

#[test]
fn every_operation_and_width_gives_decodable_code_or_an_error() {
    let (mut compiler, mut faults) = (Compiler::new(), Vec::new());
    for (width, is_uniform) in [(1, false), (1, true), (2, false), (2, true)] {
        for (instruction, operand, result) in instructions(width) {
            let spirv = shader(&instruction, operand, result, width, is_uniform);
            for Machine(chip, wave) in Machine::all() {
                let mut options = Options::new(chip);
                (options.wave, options.debug.validate) = (wave, true);
                let fault = match compiler.compile(&spirv, &options).and_then(|shader| shader.listing()) {
                    Ok(listing) if listing.contains("s_endpgm") => continue,
                    Err(error) if error.kind() != ErrorKind::Internal && may_be_refused(&instruction, operand) => {
                        continue;
                    }
                    Ok(listing) => listing,
                    Err(error) => error.to_string(),
                };
                faults.push(format!("{instruction} of {width} {operand} on {} in {wave:?}: {fault}", chip.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
