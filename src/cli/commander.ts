import type * as Commander from 'commander';
import { bundled } from '../bundled';

export const { Argument, Command, CommanderError, InvalidArgumentError, Option } = bundled('commander');
export type Argument = Commander.Argument;
export type Command = Commander.Command;
export type Option = Commander.Option;
