//! Shapes as a flat table, for storing: a shared part is written once, and nothing recurses.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Arguments, Kind, Node, Operands, Shape};
use crate::error::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Row<'a> {
    kind: Cow<'a, Kind>,
    arguments: Arguments,
    /// Earlier rows.
    operands: Vec<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ShapeTable<'a>(Vec<Row<'a>>);

impl ShapeTable<'_> {
    /// The shape of each row.
    pub fn into_shapes(self) -> Result<Vec<Shape>> {
        let mut shapes: Vec<Shape> = Vec::with_capacity(self.0.len());
        for row in self.0 {
            let operands: Option<Operands> = row.operands.iter().map(|&i| shapes.get(i).cloned()).collect();
            let operands = operands.ok_or_else(|| Error::Value("a shape lacks one of its parts".into()))?;
            shapes.push(Shape::new(row.kind.into_owned(), row.arguments, operands)?);
        }
        Ok(shapes)
    }
}

#[derive(Default)]
pub struct TableWriter<'a> {
    pub table: ShapeTable<'a>,
    rows: HashMap<*const Node, usize>,
}

impl<'a> TableWriter<'a> {
    /// Adds a shape with its parts, and returns its row.
    pub fn add(&mut self, root: &'a Shape) -> usize {
        let key = |shape: &Shape| Arc::as_ptr(&shape.0);
        let mut pending = vec![root];
        while let Some(&shape) = pending.last() {
            if let Some(missing) = shape.0.operands.iter().find(|operand| !self.rows.contains_key(&key(operand))) {
                pending.push(missing);
                continue;
            }
            let operands = shape.0.operands.iter().map(|operand| self.rows[&key(operand)]).collect();
            self.rows.entry(key(shape)).or_insert_with(|| {
                let arguments = shape.0.arguments.clone();
                self.table.0.push(Row { kind: Cow::Borrowed(shape.kind()), arguments, operands });
                self.table.0.len() - 1
            });
            pending.pop();
        }
        self.rows[&key(root)]
    }
}
