//! `wavec targets`.

use crate::{failure::Failure, files};
use wavec::Chip;

pub fn main() -> Result<(), Failure> {
    let header = ["TARGET", "FAMILY", "PRODUCTS", "CODE NAMES"].map(String::from);
    let row = |chip: &&Chip| {
        [chip.name, chip.generation.architecture(), chip.products, &chip.code_names.join(", ")].map(String::from)
    };
    let line = |[name, family, products, code_names]: [String; 4]| {
        format!("{name:9}{family:10}{products:29}{code_names}").trim_end().to_owned() + "\n"
    };
    let table: String = [header].into_iter().chain(Chip::ALL.iter().map(row)).map(line).collect();
    files::print(table.as_bytes())
}
