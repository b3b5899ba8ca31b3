import { Controller, Delete, Get, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type ModelInfo,
  type VersionQuery,
  modelInfoSchema,
  modelNameSchema,
  quote,
  versionQuerySchema,
} from '#domain';
import { Database, deleteModel, findModel, latestModels, modelVersions } from '#storage';
import { Route, found } from '../http/route.js';

const listSchema = z.object({ models: z.array(modelInfoSchema) });

const named = (name: string, version?: number) =>
  `${version === undefined ? '' : `version ${version} of `}model ${quote(name)}`;

@Controller('api/v1/models')
export class ModelsController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route("List each model's newest version", { access: 'read', answer: listSchema })
  async list() {
    return { models: await latestModels(this.db) };
  }

  @Get(':name')
  @Route("A model's settings and cross-validation", { access: 'read', answer: modelInfoSchema })
  async get(
    @Param('name', { schema: modelNameSchema }) name: string,
    @Query({ schema: versionQuerySchema }) { version }: VersionQuery,
  ): Promise<ModelInfo> {
    return found(await findModel(this.db, name, version), named(name, version));
  }

  @Get(':name/versions')
  @Route("List a model's versions, newest first", { access: 'read', answer: listSchema })
  async versions(@Param('name', { schema: modelNameSchema }) name: string) {
    const models = await modelVersions(this.db, name);
    found(models.length, named(name));
    return { models };
  }

  @Delete(':name')
  @Route('Delete a model, or one version of it', { access: 'operate', status: 204 })
  async remove(
    @Param('name', { schema: modelNameSchema }) name: string,
    @Query({ schema: versionQuerySchema }) { version }: VersionQuery,
  ): Promise<void> {
    found(await deleteModel(this.db, name, version), named(name, version));
  }
}
