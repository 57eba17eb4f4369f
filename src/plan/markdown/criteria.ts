// Lists that say how to see that the work is done, such as HumanLayer's "Automated Verification".
import { fileCheck } from './fields.ts';
import { criteriaOf, type Criteria } from './headings.ts';
import type { OutlineEntry } from './outline.ts';
import { commandAtEnd, commandThatPasses } from './stated-checks.ts';

/** Follows which criteria the items are, by the heading above them or a line such as "**Manual Verification:**". */
export class CriteriaTracker {
  private ofHeading?: Criteria;
  /** It holds for one list, whose items all have boxes or all have none. */
  private label?: { criteria: Criteria; indent: number; hasBoxes?: boolean };

  enterHeading(heading: OutlineEntry, parent?: OutlineEntry): void {
    const own = criteriaOf(heading.text, parent?.criteria);
    // A file that is called "Test plan" is all work.
    heading.criteria = (own === 'any' && heading.indent === 1 ? undefined : own) ?? parent?.criteria;
    [this.ofHeading, this.label] = [heading.criteria, undefined];
  }

  readProse(text: string, indent: number): void {
    if (this.label && indent > this.label.indent) return;
    const criteria = this.criteriaOfLabel(text, this.ofHeading ?? this.label?.criteria);
    this.label = criteria && { criteria, indent };
  }

  /** Says in the item which criteria it is among. */
  readItem(item: OutlineEntry, parent?: OutlineEntry): void {
    const hasBox = item.checkbox !== null;
    const isInList = this.label && item.indent >= this.label.indent && (this.label.hasBoxes ??= hasBox) === hasBox;
    if (!isInList && !parent?.criteria) this.label = undefined;
    const outer = parent?.criteria ?? this.label?.criteria ?? this.ofHeading;
    item.criteria = (item.kind === 'bullet' && !hasBox && this.criteriaOfLabel(item.text, outer)) || outer;
  }

  private criteriaOfLabel(text: string, outer?: Criteria): Criteria | undefined {
    return /[:*_]$/.test(text) ? criteriaOf(text, outer) : undefined;
  }
}

/** The check that an item among criteria states. Its text may be wrapped, so this is for when all of it is read. */
export function takeStatedCheck(item: OutlineEntry): void {
  const { criteria, text, line, commands } = item;
  if (criteria === 'manual') item.isManual = true;
  if (!criteria || criteria === 'manual' || commands.length) return;
  const command = commandThatPasses(text) ?? (criteria === 'automated' ? commandAtEnd(text) : undefined);
  const check = command && fileCheck(command, line);
  if (!check) return;
  item.fields.push(check);
  item.isCheckOnly = true;
}
