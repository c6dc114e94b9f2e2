//! A case's JSON and, after a zero byte, that of its scene. The case is read and checked, but not run.
#![no_main]

use libfuzzer_sys::Corpus;
use wavec_fuzz::{DRAW_SHADERS, write};

libfuzzer_sys::fuzz_target!(
    init: {
        write("a.vert.spv", DRAW_SHADERS[0]);
        write("a.frag.spv", DRAW_SHADERS[3]);
        write("data.bin", &[0; 256]);
    },
    |bytes: &[u8]| -> Corpus {
        // Without slashes and escapes, a case can only name files in its own folder.
        if bytes.contains(&b'/') || bytes.contains(&b'\\') {
            return Corpus::Reject;
        }
        let mut files = bytes.splitn(2, |&byte| byte == 0);
        let [case, _] = ["case.json", "scene.json"].map(|name| write(name, files.next().unwrap_or_default()));
        drop(wavec_cases::Case::read(&case));
        Corpus::Keep
    }
);
